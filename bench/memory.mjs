import { envelopesFor, LOADS, send } from './load.mjs';
import { onEachDatabase, startRelay } from './relay.mjs';

const MINUTES = 10;
/** Low enough for a slow machine to keep up, so that no backlog grows. */
const RATE = 250;

export async function run() {
  console.log(`Resident MB after each minute at ${RATE} events a second:`);
  console.table(
    await onEachDatabase(
      async (database) => {
        const relay = await startRelay(database);
        const megabytes = {};
        for (let minute = 1; minute <= MINUTES; minute++) {
          await send(relay.url, relay.project.publicKey, envelopesFor(LOADS['50 bugs'], 60 * RATE), RATE);
          megabytes[minute] = relay.megabytes();
        }
        await relay.stop();
        return megabytes;
      },
      ['SQLite'],
    ),
  );
}
