//! Serves a Rust function whose inputs are all integers, at the speed of a plain loop.

use crate::crosscheck_function::{Channel, Reply, misfit};
use std::convert::TryFrom;

/// Each row is a case and then a count: that many cases, with the last input rising by one.
const ROWS: u32 = 1;
const CHUNK: usize = 4096;

pub fn serve<const N: usize, R: Reply>(mut function: impl FnMut([i64; N]) -> R) {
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
                results.extend((0..count).map(|offset| {
                    let mut case = case;
                    case[N - 1] = case[N - 1].wrapping_add(offset as i64);
                    function(case)
                }));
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
    fn exactly(input: i64) -> Option<Self>;
}

#[inline(always)]
pub fn fit<T: Number>(input: i64) -> T {
    T::exactly(input).unwrap_or_else(|| misfit(&{ input }, std::any::type_name::<T>()))
}

macro_rules! numbers {
    ($($type:ty)*: |$input:ident| $body:expr) => {$(
        impl Number for $type {
            #[inline(always)]
            fn exactly($input: i64) -> Option<Self> {
                $body
            }
        }
    )*};
}
numbers!(i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize: |input| Self::try_from(input).ok());
numbers!(f32 f64: |input| Some(input as Self).filter(|&float| float as i128 == i128::from(input)));
