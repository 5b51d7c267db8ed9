import { expect, it } from 'vitest';
import { called } from '../../../src/issues/analysis/calls.ts';

const error = (project_id, span_id, parent_span_id = null, on_server = 1) => ({
  project_id,
  span_id,
  parent_span_id,
  on_server,
});

/** A page calls a gateway, which calls orders and then stock. */
const SPANS = new Map(
  [
    ['page', null, 'pageload'],
    ['gateway', 'page', 'http.server'],
    ['handler', 'gateway', 'middleware'],
    ['to-orders', 'gateway', 'http.client'],
    ['orders', 'to-orders', 'http.server'],
    ['to-stock', 'gateway', 'http.client'],
    ['stock', 'to-stock', 'http.server'],
  ].map(([id, parentId, op]) => [id, { parentId, op }]),
);
const NONE = new Map();

it.each([
  ['a page called a server in its trace', error(1, 'page', null, 0), error(2, 'orders'), NONE, true],
  [
    "a page did not call another of the page's errors",
    error(1, 'a', 'page', 0),
    error(1, 'b', 'page', 0),
    NONE,
    false,
  ],
  ['a server called the one below it', error(1, 'handler'), error(2, 'orders'), SPANS, true],
  ['that holds within one project', error(1, 'handler'), error(1, 'orders'), SPANS, true],
  ['a server did not call the one above it', error(2, 'orders'), error(1, 'handler'), SPANS, false],
  ['a server did not call the one beside it', error(3, 'stock'), error(2, 'orders'), SPANS, false],
  ['a request did not call itself', error(1, 'gateway'), error(1, 'handler'), SPANS, false],
  ['without spans, a parent called its child', error(1, 'a'), error(2, 'b', 'a'), NONE, true],
  ['without spans, a child did not call its parent', error(2, 'b', 'a'), error(1, 'a'), NONE, false],
  [
    'without spans, children of one parent did not call each other',
    error(2, 'b', 'a'),
    error(3, 'c', 'a'),
    NONE,
    false,
  ],
  ['with no link, the start of a trace was not called', error(2, 'b', 'x'), error(1, 'a'), NONE, false],
  ["with no link, one service's errors did not call each other", error(1, 'b'), error(1, 'a'), NONE, false],
])('%s', (_, caller, server, spans, expected) => {
  expect(called(caller, server, spans)).toBe(expected);
});
