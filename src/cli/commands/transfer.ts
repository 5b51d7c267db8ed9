import type { Command } from 'commander';
import type { StoreSettings } from '../../settings.ts';
import { withProgress } from '../../transfer/progress.ts';
import { examples, withStoreFlags } from '../options.ts';
import { print } from '../terminal.ts';

export function addTransfer(program: Command): void {
  withStoreFlags(program.command('export'))
    .description('write all data to one file, also while a relay runs')
    .argument('<file>', 'the file to write, which will hold secrets')
    .addHelpText('after', examples('export backup.jsonl.gz'))
    .action(async (file: string, settings: StoreSettings) => {
      const { exportData } = await import('../../transfer/export.ts');
      const rows = await withProgress((onRow) => exportData(settings, file, onRow));
      print(`Exported ${rows.toLocaleString('en')} rows to ${file}.`);
    });

  withStoreFlags(program.command('import'))
    .description('fill an empty database from an export')
    .argument('<file>', 'a file that export wrote')
    .addHelpText(
      'after',
      examples(
        'import backup.jsonl.gz',
        'import backup.jsonl.gz --database-url postgres://localhost/essence',
      ),
    )
    .action(async (file: string, settings: StoreSettings) => {
      const { importData } = await import('../../transfer/import.ts');
      const rows = await withProgress((onRow) => importData(settings, file, onRow));
      print(`Imported ${rows.toLocaleString('en')} rows from ${file}.`);
    });
}
