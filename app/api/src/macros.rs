//! The derives that every wire type needs, written once.

/// Types that travel as camelCase JSON and appear in the OpenAPI document.
macro_rules! camel_case_types {
    ($($item:item)*) => {$(
        #[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
        #[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
        #[serde(rename_all = "camelCase")]
        $item
    )*};
}

/// The same, for the parts of the API that are snake_case.
macro_rules! snake_case_types {
    ($($item:item)*) => {$(
        #[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
        #[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
        $item
    )*};
}

/// Enums whose variants have one spelling in the database, the API and the command line.
macro_rules! string_enums {
    ($(
        $(#[$meta:meta])*
        pub enum $name:ident { $($(#[$variant_meta:meta])* $variant:ident = $spelling:tt),* $(,)? }
    )*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(serde::Serialize)]
        #[cfg_attr(not(target_arch = "wasm32"), derive(serde::Deserialize))]
        #[derive(strum::Display, strum::EnumString, strum::IntoStaticStr, strum::VariantArray)]
        #[strum(ascii_case_insensitive, parse_err_ty = String, parse_err_fn = Self::not_one_of)]
        #[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
        $(#[$meta])*
        pub enum $name {
            $($(#[$variant_meta])* #[serde(rename = $spelling)] #[strum(serialize = $spelling)] $variant),*
        }

        /// The derived reader takes over a kilobyte for each enum.
        #[cfg(target_arch = "wasm32")]
        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                $crate::macros::read_spelling(deserializer, &[$($spelling),*]).map(|index| Self::ALL[index])
            }
        }

        impl $name {
            pub const ALL: &[Self] = <Self as strum::VariantArray>::VARIANTS;

            pub fn as_str(self) -> &'static str {
                self.into()
            }

            fn not_one_of(text: &str) -> String {
                format!("`{text}` is not one of {}", [$($spelling),*].join(", "))
            }
        }
    )*};
}

/// Reads a string, and returns its position among the `spellings`.
#[cfg(target_arch = "wasm32")]
pub(crate) fn read_spelling<'de, D: serde::Deserializer<'de>>(
    deserializer: D,
    spellings: &'static [&'static str],
) -> Result<usize, D::Error> {
    let text: String = serde::Deserialize::deserialize(deserializer)?;
    let position = spellings.iter().position(|spelling| *spelling == text);
    position.ok_or_else(|| serde::de::Error::unknown_variant(&text, spellings))
}
