/// Gives each struct the derives of a JSON type.
macro_rules! shapes {
    ($($shape:item)*) => {$(
        #[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
        #[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
        $shape
    )*};
}

/// Gives each struct the derives of a request's body, which refuses unknown fields.
macro_rules! requests {
    ($($request:item)*) => {$(
        shapes! {
            #[serde(deny_unknown_fields)]
            $request
        }
    )*};
}

/// Gives each struct the derives of a query string.
macro_rules! queries {
    ($($query:item)*) => {$(
        #[derive(Debug, Clone, Default, PartialEq, serde::Serialize, serde::Deserialize)]
        #[cfg_attr(feature = "openapi", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
        $query
    )*};
}

/// An enumeration whose values travel as the given words. As a `literal`, utoipa would overlook them.
macro_rules! words {
    ($(#[$doc:meta])* $name:ident { $($(#[$variant_doc:meta])* $variant:ident = $word:tt,)* }) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
        #[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
        pub enum $name {
            $($(#[$variant_doc])* #[serde(rename = $word)] $variant,)*
        }

        impl $name {
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            pub fn as_str(self) -> &'static str {
                match self {
                    $(Self::$variant => $word,)*
                }
            }

            pub fn parse(word: &str) -> Option<Self> {
                Self::ALL.iter().copied().find(|known| known.as_str() == word)
            }
        }

        impl $crate::Enumeration for $name {
            fn to_word(self) -> &'static str {
                self.as_str()
            }

            fn from_word(word: &str) -> Option<Self> {
                Self::parse(word)
            }
        }
    };
}

/// Describes `Page<$item>` under a name of its own. For a generic type utoipa would write the item
/// inline, and client generators would make a second class of it.
macro_rules! page_schema {
    ($name:ident, $item:ident) => {
        /// One page of a list, under 1 MiB. It may be empty and still have a next.
        #[cfg(feature = "openapi")]
        #[derive(utoipa::ToSchema)]
        pub struct $name {
            pub items: Vec<$item>,
            /// Pass it as `cursor` for the next page. Only null ends the list.
            pub next_cursor: Option<String>,
            /// How many items match, on all pages. Null when that is not known.
            pub total: Option<i64>,
            /// When Weir read this from Kafka. Null when it was read for this request.
            #[schema(value_type = Option<String>, format = DateTime)]
            pub sampled_at: Option<$crate::Time>,
            pub notices: Vec<$crate::Notice>,
        }
    };
}
