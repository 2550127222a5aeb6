//! Random tokens.

/// 122 random bits, as hexadecimal digits.
pub fn new_secret() -> String {
    uuid::Uuid::new_v4().simple().to_string()
}
