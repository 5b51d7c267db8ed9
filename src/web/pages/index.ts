export { showFault } from './fault.tsx';
export { revealIssue, showIssue } from './issue.tsx';
export { showList } from './list.tsx';
export { showSetup } from './setup.tsx';
export { showSignIn, signIn, signInOnce, signOut } from './sign-in.tsx';
export { changeStatus } from './status.ts';
export { sendTestError } from './test-error.ts';
