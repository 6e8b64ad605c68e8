//! Failures as `{"error": "…"}`, each with its status code.

use axum::{
    Json,
    extract::rejection::{BytesRejection, JsonRejection, PathRejection, QueryRejection},
    http::{StatusCode, header},
    response::{IntoResponse, Response},
};
use serde_json::{Value, json};

use crate::{
    analysis::{BookError, Contradiction},
    rpc::Denied,
    server::ServiceError,
    store::StoreError,
};

#[derive(Debug, thiserror::Error)]
#[error("{1}")]
pub(super) struct ApiError(pub StatusCode, pub String);

impl ApiError {
    pub fn new(status: StatusCode, message: impl ToString) -> Self {
        Self(status, message.to_string())
    }

    pub fn bad_request(message: impl ToString) -> Self {
        Self::new(StatusCode::BAD_REQUEST, message)
    }

    pub fn internal(message: impl ToString) -> Self {
        Self::new(StatusCode::INTERNAL_SERVER_ERROR, message)
    }

    pub fn is_unavailable(&self) -> bool {
        self.0 == StatusCode::SERVICE_UNAVAILABLE
    }

    pub fn json(&self) -> Value {
        json!({ "error": self.1 })
    }
}

impl IntoResponse for ApiError {
    fn into_response(self) -> Response {
        let (body, Self(status, message)) = (Json(self.json()), self);
        match status {
            StatusCode::UNAUTHORIZED => {
                (status, [(header::WWW_AUTHENTICATE, "Bearer")], body).into_response()
            }
            StatusCode::TOO_MANY_REQUESTS | StatusCode::SERVICE_UNAVAILABLE => {
                (status, [(header::RETRY_AFTER, "1")], body).into_response()
            }
            StatusCode::INTERNAL_SERVER_ERROR => {
                tracing::error!("{message}");
                (status, body).into_response()
            }
            _ => (status, body).into_response(),
        }
    }
}

impl From<ServiceError> for ApiError {
    fn from(error: ServiceError) -> Self {
        match error {
            ServiceError::Closed | ServiceError::Busy => {
                Self(StatusCode::SERVICE_UNAVAILABLE, format!("the server cannot answer: {error}"))
            }
            ServiceError::NoJob(_) => Self::new(StatusCode::NOT_FOUND, error),
            ServiceError::Invalid(_) => Self::bad_request(error),
            _ => Self::internal(error),
        }
    }
}

impl From<Denied> for ApiError {
    fn from(denied: Denied) -> Self {
        let is_unknown = matches!(denied, Denied::Unknown);
        Self::new(if is_unknown { StatusCode::UNAUTHORIZED } else { StatusCode::FORBIDDEN }, denied)
    }
}

/// Conversions that differ only in how they find the status.
macro_rules! convert {
    ($($kind:ty),* => |$error:ident| $result:expr) => {$(
        impl From<$kind> for ApiError {
            fn from($error: $kind) -> Self {
                $result
            }
        }
    )*};
}

convert!(StoreError, BookError, Contradiction, serde_json::Error, tokio::task::JoinError
    => |error| Self::internal(error));
convert!(BytesRejection, JsonRejection, PathRejection, QueryRejection
    => |rejection| Self(rejection.status(), rejection.body_text()));
