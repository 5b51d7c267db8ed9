import type { Answer, Definition, Input, OperationName } from '../../../api/index.ts';
import type { Safe, Screened } from '../../../essence/trust/safe.ts';
import type { View } from '../../issues/view.ts';
import type { Grant } from '../../projects/tokens.ts';
import type { Services } from '../services.ts';

/** Who runs an operation, and on which relay. The token's scope has been checked. */
export interface Caller extends Services {
  grant: Grant;
  view: View;
}

/** An object is sent as JSON. A string is sent as it is, so that a document keeps the bytes that were priced. */
type Result<Name extends OperationName> =
  Definition<Name> extends { unscreened: true } ? Answer<Name> : Screened<Answer<Name>> | Safe;

export type Handlers = {
  [Name in OperationName]?: (input: Input<Name>, caller: Caller) => Promise<Result<Name>>;
};
