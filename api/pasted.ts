const AROUND = /[\s"'`‘’“”<>,;\u200b]/;

/** Without the spaces and quotes that come along with a paste. */
export function unquote(pasted: string): string {
  let [start, end] = [0, pasted.length];
  while (start < end && AROUND.test(pasted.charAt(start))) start++;
  while (end > start && AROUND.test(pasted.charAt(end - 1))) end--;
  return pasted.slice(start, end);
}
