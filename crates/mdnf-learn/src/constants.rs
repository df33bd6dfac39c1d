//! Declares the tuning constants of a search.
//!
//! With the `tuning` feature, `MDNF_<NAME>` in the environment overrides one, so that it can be varied.

macro_rules! constants {
    ($($(#[$doc:meta])* $name:ident: $kind:ty = $value:expr,)*) => {
        pub(crate) struct Config {
            $($(#[$doc])* pub(crate) $name: $kind,)*
        }

        #[cfg(not(feature = "tuning"))]
        pub(crate) const CONFIG: Config = Config { $($name: $value,)* };

        #[cfg(feature = "tuning")]
        pub(crate) static CONFIG: std::sync::LazyLock<Config> = std::sync::LazyLock::new(|| Config {
            $($name: std::env::var(format!("MDNF_{}", stringify!($name).to_uppercase()))
                .map_or($value, |text| text.parse().expect(stringify!($name))),)*
        });
    };
}

pub(crate) use constants;
