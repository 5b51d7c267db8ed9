import { chromium as launcher } from 'playwright-core';
import { chromium } from './optional.ts';

const OFFLINE = [
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
  '--disable-quic',
  '--no-first-run',
];

/** Real Chromium, headless, with its own calls home switched off. */
export const launchBrowser = () => launcher.launch({ executablePath: chromium, args: OFFLINE });
