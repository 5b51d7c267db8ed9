import type { Runtime } from './runtime.ts';

/** Rails. */
export const rails: Runtime = {
  messages: `
    Couldn't find {}
    Couldn't find {} with '{}'={}
    Couldn't find {} without an ID
    Validation failed: {message}
    {} can't be blank
    {} has already been taken
    {} must exist
    unknown attribute '{}' for {}.
    param is missing or the value is empty: {}
    param is missing or the value is empty or invalid: {}
    No route matches [{}] "{place}"
    No route matches {}
    The action '{}' could not be found for {}
    Missing template {place} with {}
    Missing partial {place} with {}
    Can't verify CSRF token authenticity.
    Render and/or redirect were called multiple times in this action. {}
    could not obtain a connection from the pool within {n} seconds{}
    Attempted to update a stale object: {}.`,
  types: `
    ActiveRecord::RecordNotFound ActiveRecord::RecordInvalid ActiveRecord::RecordNotUnique
    ActiveRecord::StatementInvalid ActiveRecord::NotNullViolation ActiveRecord::InvalidForeignKey
    ActiveRecord::ConnectionTimeoutError ActiveRecord::StaleObjectError ActiveModel::UnknownAttributeError
    ActionController::ParameterMissing ActionController::RoutingError ActionController::InvalidAuthenticityToken
    ActionController::UnknownFormat ActionView::Template::Error ActionView::MissingTemplate
    AbstractController::DoubleRenderError`,
};
