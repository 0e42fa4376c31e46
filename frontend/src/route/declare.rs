//! The macros that turn the table of pages into enumerations and their methods.
//!
//! They use the names that `table` imports.

/// Declares `ClusterPage`.
///
/// A page's parameters are named in its path, and are passed to its view after the cluster.
macro_rules! cluster_pages {
    ($($page:ident $(($($param:ident: $type:ty),+))? {
        path: $path:literal,
        title: $title:expr,
        permission: $permission:expr,
        navigation: $navigation:expr,
        view: $view:expr,
    })*) => {
        /// A page of one cluster.
        #[derive(Debug, Clone, PartialEq, Eq, Hash)]
        pub enum ClusterPage {
            $($page $(($($type),+))?,)*
        }

        impl ClusterPage {
            /// `segments` are those that follow the cluster's name.
            pub(super) fn parse(segments: &[&str]) -> Option<Self> {
                $(
                    if address::matches($path, segments)
                        $($(&& let Some($param) = address::parameter($path, stringify!($param), segments))+)?
                    {
                        return Some(Self::$page $(($($param),+))?);
                    }
                )*
                None
            }

            /// What follows the cluster's name in its address.
            pub(super) fn fill_pattern(&self) -> String {
                match self {
                    $(Self::$page $(($($param),+))? => {
                        format!($path $($(, $param = address::Segment::encode($param))+)?)
                    })*
                }
            }

            pub(super) fn without_parameters() -> impl Iterator<Item = Self> {
                let paths = [$($path),*].into_iter().filter(|path| !path.contains('{'));
                paths.filter_map(|path| Self::parse(&address::segments(path)))
            }

            #[allow(unused_variables, reason = "a title need not use every parameter")]
            pub fn title(&self) -> String {
                match self {
                    $(Self::$page $(($($param),+))? => String::from($title),)*
                }
            }

            /// What opening it needs.
            pub fn permission(&self) -> Permission {
                match self {
                    $(Self::$page { .. } => $permission,)*
                }
            }

            pub fn navigation(&self) -> Entry {
                match self {
                    $(Self::$page { .. } => $navigation,)*
                }
            }

            pub fn view(self, cluster: ClusterName) -> AnyView {
                match self {
                    $(Self::$page $(($($param),+))? => {
                        let view: fn(ClusterName $($(, $type)+)?) -> AnyView = $view;
                        view(cluster $($(, $param)+)?)
                    })*
                }
            }
        }
    };
}

/// Declares `GlobalPage`.
macro_rules! global_pages {
    ($($page:ident {
        path: $path:literal,
        title: $title:literal,
        permission: $permission:expr,
        navigation: $navigation:expr,
        view: $view:expr,
    })*) => {
        /// A page that belongs to no cluster.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
        pub enum GlobalPage {
            $($page,)*
        }

        impl GlobalPage {
            pub const ALL: &'static [Self] = &[$(Self::$page),*];

            pub(super) fn path(self) -> &'static str {
                match self {
                    $(Self::$page => $path,)*
                }
            }

            pub fn title(self) -> &'static str {
                match self {
                    $(Self::$page => $title,)*
                }
            }

            /// The navigation offers it only to someone with this permission. None offers it to everyone.
            pub fn permission(self) -> Option<Permission> {
                match self {
                    $(Self::$page => $permission,)*
                }
            }

            pub fn navigation(self) -> GlobalEntry {
                match self {
                    $(Self::$page => $navigation,)*
                }
            }

            pub fn view(self) -> AnyView {
                let view: fn() -> AnyView = match self {
                    $(Self::$page => $view,)*
                };
                view()
            }
        }
    };
}

pub(super) use {cluster_pages, global_pages};
