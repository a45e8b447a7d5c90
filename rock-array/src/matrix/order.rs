//! Row-major and column-major order.

/// Which neighbours in a matrix are neighbours in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Order {
    /// Those in a column, as in BLAS and Fortran.
    ColumnMajor,
    /// Those in a row, as in C and by default in ndarray.
    RowMajor,
}

impl Order {
    /// The leading dimension of a matrix with this shape and these strides, if it lies in this order.
    #[inline(always)]
    pub fn leading_dimension(self, shape: [usize; 2], strides: [isize; 2]) -> Option<usize> {
        let inner = usize::from(self == Self::RowMajor);
        let (len, lines) = (shape[inner], shape[1 - inner]);
        if len == 0 || lines == 0 {
            return Some(len.max(1));
        }
        let ld = if lines == 1 { len as isize } else { strides[1 - inner] };
        ((len == 1 || strides[inner] == 1) && ld >= len as isize).then_some(ld as usize)
    }

    /// Items, rows and columns, from the slowest in memory to the fastest.
    pub(super) fn axes(self) -> &'static [usize] {
        match self {
            Self::ColumnMajor => &[0, 2, 1],
            Self::RowMajor => &[0, 1, 2],
        }
    }
}
