use std::fmt;

use fearless_simd::{Level, Simd};

/// An instruction set that this machine can run. Results never depend on it.
#[derive(Clone, Copy)]
pub struct Backend {
    level: Level,
    name: &'static str,
}

impl Backend {
    /// The fastest instruction set of this machine.
    pub fn best() -> Self {
        let level = Level::new();
        Self::accelerated(level).next().unwrap_or(Self { level, name: "baseline" })
    }

    /// Every instruction set of this machine, fastest first. The last is the baseline.
    pub fn available() -> Vec<Self> {
        let baseline = Self { level: Level::baseline(), name: "baseline" };
        Self::accelerated(Level::new()).chain([baseline]).collect()
    }

    /// `"avx512"`, `"avx2"`, `"sse4.2"`, `"neon"` or `"baseline"`.
    pub fn name(self) -> &'static str {
        self.name
    }

    /// The token that [`fearless_simd::dispatch`] takes.
    #[inline]
    pub fn level(self) -> Level {
        self.level
    }

    fn accelerated(level: Level) -> impl Iterator<Item = Self> {
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        let found = [
            level.as_avx512().map(|simd| Self::of(simd, "avx512")),
            level.as_avx2().map(|simd| Self::of(simd, "avx2")),
            level.as_sse4_2().map(|simd| Self::of(simd, "sse4.2")),
        ];
        #[cfg(target_arch = "aarch64")]
        let found = [level.as_neon().map(|simd| Self::of(simd, "neon"))];
        #[cfg(not(any(target_arch = "x86", target_arch = "x86_64", target_arch = "aarch64")))]
        let found = [None];
        found.into_iter().flatten()
    }

    fn of(simd: impl Simd, name: &'static str) -> Self {
        Self { level: simd.level(), name }
    }
}

impl Default for Backend {
    fn default() -> Self {
        Self::best()
    }
}

impl fmt::Debug for Backend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}
