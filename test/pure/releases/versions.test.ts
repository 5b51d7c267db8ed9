import { expect, it } from 'vitest';
import { fixedBy } from '../../../src/issues/status/commits.ts';
import { mainEnvironments } from '../../../src/releases/environment-names.ts';
import { compareVersions } from '../../../src/releases/versions.ts';

it.each([
  ['1.9.0', '1.10.0'],
  ['v1.4', '1.4.1'],
  ['shop@1.2.0-rc.2', 'shop@1.2.0-rc.10'],
  ['shop@1.2.0-rc.10', 'shop@1.2.0'],
  ['1.2.0b1', '1.2.0'],
  ['com.example.app@2.0+99', 'com.example.app@2.0+100'],
  ['@acme/shop@1.0.0+f3a9c1d', '@acme/shop@1.0.1+0b7e04d'],
  ['My App 1.4 (98)', 'My App 1.4 (212)'],
  ['v1.2.3', 'v1.2.3-4-g3f9a1c2'],
  ['2026.9.30.2', '2026.10.1.1'],
  ['2026-09-30', '2026-10-01'],
  ['build-99', 'build-100'],
  ['1.1.0', 'shop@1.2.0'],
])('%s is older than %s', (older, newer) => {
  expect(compareVersions(older, newer)).toBeLessThan(0);
  expect(compareVersions(newer, older)).toBeGreaterThan(0);
});

it.each([
  ['3f9a1c2', 'b7e04d1'],
  ['9182736', '1234567'],
  ['shop@3f9a1c2', 'shop@1b7e04d'],
  ['1.0.0-3f9a1c2', '1.0.0-b7e04d1'],
  ['web@1.0.0', 'api@2.0.0'],
  ['7c9e6679-7425-40de-944b-e07fc1f90ae7', '16fd2706-8baf-433b-82eb-8c7fada847da'],
  ['7kq2mzxw', '12hv9pqr'],
  ['blue', 'green'],
])('the names %s and %s give no order', (a, b) => {
  expect(compareVersions(a, b)).toBeNull();
});

it.each([
  [['staging', 'vercel-production', 'pre-prod', 'products'], ['vercel-production']],
  [['development', 'qa'], ['qa']],
  [['pr-118', 'vercel-preview', 'review/cart', 'local', 'eu-west'], ['eu-west']],
  [['development'], ['development']],
])('of %j, the main environments are %j', (all, main) => {
  expect(mainEnvironments(all)).toEqual(main);
});

it.each([
  ['Fixes SHOP-7', ['SHOP-7']],
  [
    'Guard the cart\r\n\r\nresolves: shop-api-12, SHOP-API-3 and [SHOP-4].',
    ['SHOP-API-12', 'SHOP-API-3', 'SHOP-4'],
  ],
  ['See SHOP-7, prefixes SHOP-8', []],
  ['This does not fix SHOP-7', []],
  ['Revert "Fixes SHOP-7"', []],
])('the message %j fixes %j', (message, ids) => {
  expect(fixedBy(message)).toEqual(ids);
});
