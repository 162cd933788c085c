//! Serves a Rust function whose inputs are all integers, at the speed of a plain loop.

use crate::crosscheck_function::{Channel, Reply, misfit};

/// Each row is a case and then a count: that many cases, with the last input rising by one.
const ROWS: u32 = 1;
const CHUNK: usize = 4096;

/// `function(case, true)` only makes sure that a case fits the function's types.
pub fn serve<const N: usize, R: Reply>(mut function: impl FnMut([i64; N], bool) -> Option<R>) {
    let mut channel = Channel::open();
    let mut words = Vec::<i64>::new();
    let mut results = Vec::with_capacity(CHUNK);
    loop {
        let request = channel.next();
        words.resize(request.length / 8, 0);
        channel.read(&mut words);
        let rows = request.kind == ROWS;
        let chunk = if request.step { 1 } else { CHUNK };
        let mut unanswered = request.count;
        for row in words[1..].chunks_exact(N + usize::from(rows)) {
            let mut case = [0; N];
            case.copy_from_slice(&row[..N]);
            let mut left = if rows { row[N] as usize } else { 1 };
            while left > 0 {
                let count = left.min(chunk - results.len());
                let nth = move |offset: usize| {
                    let mut case = case;
                    case[N - 1] = case[N - 1].wrapping_add(offset as i64);
                    case
                };
                // All between two inputs that fit also fit. A test inside the loop would keep the
                // compiler from moving work out of it, which can cost ten times the speed.
                function(nth(0), true);
                function(nth(count - 1), true);
                // `extend` would be compiled apart from the function, with the same cost.
                let room = &mut results.spare_capacity_mut()[..count];
                for (offset, slot) in room.iter_mut().enumerate() {
                    slot.write(function(nth(offset), false).unwrap());
                }
                unsafe { results.set_len(results.len() + count) };
                case[N - 1] = case[N - 1].wrapping_add(count as i64);
                left -= count;
                unanswered -= count;
                if results.len() == chunk || unanswered == 0 {
                    R::send_all(&results, &mut channel);
                    results.clear();
                    if request.step {
                        channel.flush();
                    }
                }
            }
        }
    }
}

pub trait Number: Sized {
    /// Floats skip some integers, so they are tested every time.
    const HAS_GAPS: bool;
    fn fits(input: i64) -> bool;
    fn from_fitting(input: i64) -> Self;
}

#[inline(always)]
pub fn fit<T: Number>(input: i64, test: bool) -> T {
    if (test || T::HAS_GAPS) && !T::fits(input) {
        misfit(&{ input }, std::any::type_name::<T>());
    }
    T::from_fitting(input)
}

macro_rules! numbers {
    ($($type:ty)*: $has_gaps:literal) => {$(
        impl Number for $type {
            const HAS_GAPS: bool = $has_gaps;

            #[inline(always)]
            fn fits(input: i64) -> bool {
                input as Self as i128 == i128::from(input) && (input >= 0 || Self::MIN != 0 as Self)
            }

            #[inline(always)]
            fn from_fitting(input: i64) -> Self {
                input as Self
            }
        }
    )*};
}
numbers!(i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize: false);
numbers!(f32 f64: true);
