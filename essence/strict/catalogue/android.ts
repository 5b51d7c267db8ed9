import type { Runtime } from './runtime.ts';

/** Android's framework and runtime. */
export const android: Runtime = {
  messages: `
    Attempt to invoke virtual method '{place} {}' on a null object reference
    Attempt to invoke interface method '{place} {}' on a null object reference
    Attempt to read from field '{place} {}' on a null object reference
    Attempt to read from field '{place} {}' on a null object reference in method '{}'
    Attempt to get length of null array
    length={n}; index={n}
    divide by zero
    Unable to start activity {}: {message}
    Unable to resume activity {}: {message}
    Unable to instantiate activity {}: {message}
    Unable to create application {}: {message}
    Unable to get provider {}: {message}
    Unable to resolve host "{place}": No address associated with hostname
    Unable to add window -- token {} is not valid; is your activity running?
    Application Not Responding for at least {n} ms.
    ANR
    Background ANR
    An error occurred while executing doInBackground()
    Can't create handler inside thread {} that has not called Looper.prepare()
    Can not perform this action after onSaveInstanceState
    Only the original thread that created a view hierarchy can touch its views.
    Fragment {} not attached to a context.
    No Activity found to handle Intent {}
    Not allowed to start service Intent {}
    Context.startForegroundService() did not then call Service.startForeground(){}
    Permission Denial: {}
    Resource ID #{n}
    data parcel size {n} bytes
    Failed to allocate a {n} byte allocation with {n} free bytes and {} until OOM
    Failed to allocate a {n} byte allocation with {n} free bytes and {} until OOM, {}
    Could not allocate JNI Env
    dlopen failed: {place}
    No static method {} in class {} or its super classes {}
    No virtual method {} in class {} or its super classes {}
    {} timed out after {n} seconds
    pointerIndex out of range`,
  types: `
    ApplicationNotResponding android.util.AndroidRuntimeException android.os.DeadSystemException
    android.os.DeadObjectException android.os.NetworkOnMainThreadException android.os.TransactionTooLargeException
    android.app.RemoteServiceException android.content.ActivityNotFoundException android.view.InflateException`,
  names: `
    android.content.Context android.view.View onCreate onResume onClick void`,
};
