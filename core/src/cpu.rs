//! Wider vectors than every processor of the target has, for the few loops that gain from them.

/// Runs `work`, compiled for AVX2 if the processor has it. Only what is inlined into it is so compiled.
#[inline(always)]
pub fn with_wide_vectors<T>(work: impl FnOnce() -> T) -> T {
    #[cfg(target_arch = "x86_64")]
    if std::arch::is_x86_feature_detected!("avx2") {
        #[target_feature(enable = "avx2")]
        fn with_avx2<T>(work: impl FnOnce() -> T) -> T {
            work()
        }
        // SAFETY: the processor has AVX2.
        #[allow(unsafe_code, reason = "it doubles the speed of these loops")]
        return unsafe { with_avx2(work) };
    }
    work()
}
