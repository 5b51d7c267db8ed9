import { chromium as launcher } from 'playwright-core';
import { chromium, firefox } from './optional.ts';

const OFFLINE = [
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
  '--disable-quic',
  '--no-first-run',
];

/** Real Chromium, headless, with its own calls home switched off. */
export const launchBrowser = () => launcher.launch({ executablePath: chromium, args: OFFLINE });

/** Real Firefox, which Playwright cannot drive. Its calls home are switched off, and it resolves no outside name. */
export async function launchFirefox() {
  const { launch } = await import('puppeteer-core');
  return launch({
    browser: 'firefox',
    executablePath: firefox,
    env: { ...process.env, MOZ_CRASHREPORTER_DISABLE: '1', MOZ_REMOTE_SETTINGS_DEVTOOLS: '1' },
    extraPrefsFirefox: {
      'app.normandy.enabled': false,
      'app.update.enabled': false,
      'browser.region.network.url': '',
      'browser.safebrowsing.downloads.remote.enabled': false,
      'datareporting.healthreport.uploadEnabled': false,
      'datareporting.policy.dataSubmissionEnabled': false,
      'dom.push.connection.enabled': false,
      'media.gmp-manager.updateEnabled': false,
      'network.captive-portal-service.enabled': false,
      'network.connectivity-service.enabled': false,
      'network.dns.disabled': true,
      'network.trr.mode': 5,
      'services.settings.server': 'data:,#remote-settings-dummy/v1',
      'toolkit.telemetry.enabled': false,
    },
  });
}
