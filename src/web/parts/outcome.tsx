// What came of the last form. It stays in sight wherever the page is scrolled to.
import type { Receipt } from '../visit.ts';

export function Outcome({ receipt, to }: { receipt: Receipt; to(path: string): string }) {
  const { refusal, question, news = [] } = receipt;
  return (
    <>
      {/* The script has news of its own when the relay does not answer. */}
      <div class="outcome" hidden={!refusal && news.length === 0}>
        <div class="messages">
          {refusal && (
            <p class="notice danger refused" role="alert">
              {refusal}
            </p>
          )}
          {news.map(({ text, failed }) => (
            <p class={failed ? 'notice danger' : 'notice'} role="status">
              {text}
            </p>
          ))}
        </div>
        <button type="button" class="button quiet square" data-dismiss aria-label="Dismiss">
          ✕
        </button>
      </div>
      {question && <Asking {...question} action={to(question.action)} />}
    </>
  );
}

/** An answer sends the same fields again. Cancel needs neither the script nor the relay. */
function Asking({ title, consequences, answers, action, typed }: NonNullable<Receipt['question']>) {
  return (
    <dialog open class="card" aria-labelledby="question" aria-describedby="consequences">
      <h2 id="question">{title}</h2>
      <div id="consequences">
        {consequences.map((text) => (
          <p>{text}</p>
        ))}
      </div>
      <form method="post" action={action}>
        {Object.entries(typed).map(([name, values]) =>
          [values].flat().map((value) => <input type="hidden" name={name} value={value} />),
        )}
        <button type="submit" class="button" formmethod="dialog" autofocus>
          Cancel
        </button>
        {Object.entries(answers).map(([answer, words]) => (
          <button type="submit" class="button destructive" name="answer" value={answer}>
            {words}
          </button>
        ))}
      </form>
    </dialog>
  );
}
