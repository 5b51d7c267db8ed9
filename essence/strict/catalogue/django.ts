import type { Runtime } from './runtime.ts';

/** Django. */
export const django: Runtime = {
  messages: `
    {} matching query does not exist.
    No {} matches the given query.
    get() returned more than one {} -- it returned {}!
    Cannot resolve keyword '{}' into field. Choices are: {}
    Field '{}' expected a number but got {}.
    Cannot assign "{}": "{}" must be a "{}" instance.
    Reverse for '{}' not found. '{}' is not a valid view function or pattern name.
    Reverse for '{}' with {} not found. {n} pattern(s) tried: {}
    The view {} didn't return an HttpResponse object. It returned None instead.
    Invalid HTTP_HOST header: '{place}'.{advice}
    Internal Server Error: {place}
    An error occurred in the current transaction. You can't execute queries until the end of the 'atomic' block.
    You cannot call this from an async context{advice}
    Apps aren't loaded yet.
    Missing staticfiles manifest entry for '{place}'
    Request body exceeded settings.DATA_UPLOAD_MAX_MEMORY_SIZE.`,
  types: `
    DoesNotExist ObjectDoesNotExist RelatedObjectDoesNotExist MultipleObjectsReturned FieldError ValidationError
    NoReverseMatch TemplateDoesNotExist TemplateSyntaxError DisallowedHost Http404 ImproperlyConfigured
    MultiValueDictKeyError PermissionDenied SuspiciousOperation TransactionManagementError`,
  names: `
    QuerySet AnonymousUser WSGIRequest django.request django.server`,
  packages: `
    django rest_framework`,
};
