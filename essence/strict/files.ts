/** Tests, fixtures and documents quote all manner of text, attacks included, and are not what runs. */
const ASIDE =
  /(?:^|\/)(?:tests?|specs?|__tests__|__mocks__|__snapshots__|(?:__)?fixtures?(?:__)?|test-?data|test_data|mocks|e2e|cypress|androidTest|[\w.]*[a-z.]Tests)\/|(?:[._-](?:test|spec|stories|fixtures?|cy)|(?<=[a-z])Tests?|(?:^|\/)(?:test_[^/]*|tests?|conftest|fixtures?))\.\w+$|\.(?:md|mdx|rst|adoc)$/;

export function isProjectSource(path: string): boolean {
  return !ASIDE.test(path);
}
