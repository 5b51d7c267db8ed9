import fc from 'fast-check';

// Seeded, so that a failure repeats. Set FC_SEED to explore.
fc.configureGlobal({ seed: Number(process.env.FC_SEED ?? 20261225) });
