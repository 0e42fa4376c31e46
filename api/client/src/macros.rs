//! The macro that declares endpoints.

/// Makes a function that returns a `Call` for each endpoint, and a test that compares them with openapi.yaml.
///
/// The function has the operation's id as its name. It takes the path's parameters, which are `&str` unless
/// they have a type, then the query structs, and then the body. A list's `ListQuery` is set by `Call::page`.
macro_rules! endpoints {
    (@type) => { &str };
    (@type $given:ty) => { $given };
    ($(
        $(#[$doc:meta])*
        $method:ident $path:literal
        $name:ident($($param:ident $(: $param_type:ty)?),*)
        $(query($($query:ident: $query_type:ty),+))?
        $(body($body_type:ty))?
        -> $response:ty;
    )+) => {
        $(
            $(#[$doc])*
            #[allow(clippy::too_many_arguments, reason = "the endpoint decides how many there are")]
            pub fn $name(
                $($param: endpoints!(@type $($param_type)?),)*
                $($($query: &$query_type,)+)?
                $(body: &$body_type,)?
            ) -> $crate::Call<$response> {
                let path = $crate::path::fill($path, &[$(&$param as &dyn $crate::path::Segment),*]);
                #[allow(unused_mut, reason = "some endpoints have neither a query nor a body")]
                let mut request = $crate::Request::new($crate::Method::$method, path);
                $($(request.set_query(serde_json::to_value($query));)+)?
                $(request.body = serde_json::to_string::<$body_type>(body).ok();)?
                $crate::Call::new(request)
            }
        )+

        #[test]
        fn the_endpoints_are_as_openapi_yaml_describes_them() {
            $crate::contract::check(&[$(
                $crate::contract::Endpoint {
                    id: stringify!($name),
                    method: $crate::Method::$method,
                    path: $path,
                    path_params: &[$(stringify!($param)),*],
                    queries: &[$($($crate::contract::field_names::<$query_type>()),+)?],
                    body: concat!($(stringify!($body_type))?),
                    response: stringify!($response),
                }
            ),+]);
        }
    };
}
