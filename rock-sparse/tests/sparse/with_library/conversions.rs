use rock_hip::Buffer;
use rock_sparse::{Coo, ErrorKind};

use super::*;

#[test]
#[ignore = "needs rocSPARSE"]
fn every_conversion_keeps_the_matrix() {
    fn test<T: Field>() {
        let (sparse, random) = (sparse(), &mut fastrand::Rng::with_seed(3));
        for shape in [(0, 0), (0, 4), (4, 0), (1, 1), (9, 70), (300, 5)] {
            for share in [0.0, 0.1, 1.0] {
                let a = matrix::<T>(random, shape, share);
                let (csr, entries) = (csr::<T>(&sparse, &a), triplets::<T>(&a));
                let coo = sparse.to_coo(&csr).unwrap();
                assert_eq!(coo.triplets().unwrap(), entries);
                assert_eq!(sparse.to_csr(&coo).unwrap().triplets().unwrap(), entries);
                assert_eq!(
                    sparse.transpose(&csr).unwrap().triplets().unwrap(),
                    triplets(&a.t().to_owned())
                );
                assert_eq!(download(&sparse.to_dense(&csr).unwrap()), a);
                let compressed = sparse.compress(&upload::<T>(&sparse, &a, [0, 1])).unwrap();
                assert_eq!((compressed.shape(), compressed.triplets().unwrap()), (shape, entries));
            }
        }
    }
    for_types!(test);
}

#[test]
#[ignore = "needs rocSPARSE"]
fn indices_on_the_device_are_checked_too() {
    let sparse = sparse();
    let stream = sparse.stream();
    let (offsets, values) =
        (Buffer::upload(stream, &[0, 2]).unwrap(), Buffer::upload(stream, &[1.0, 2.0]).unwrap());
    let make = |columns: [i32; 2]| {
        Csr::<f64>::from_device(
            (1, 3),
            offsets.as_slice(),
            Buffer::upload(stream, &columns)?.as_slice(),
            values.as_slice(),
        )
    };
    assert_eq!(make([0, 2]).unwrap().triplets().unwrap(), [(0, 0, 1.0), (0, 2, 2.0)]);
    assert_eq!(make([0, 3]).unwrap_err().kind(), ErrorKind::OutOfBounds);
    assert_eq!(make([2, 0]).unwrap_err().kind(), ErrorKind::InvalidInput);
    let twice = Coo::upload(stream, (2, 2), &[1, 1], &[0, 0], &[1.0, 2.0]).unwrap_err();
    assert!(twice.to_string().contains("duplicate of (1, 0)"), "{twice}");
}

#[cfg(feature = "sprs")]
#[test]
#[ignore = "needs rocSPARSE"]
fn sprs_matrices_go_there_and_back_in_either_order() {
    let sparse = sparse();
    let triplets = sprs::TriMat::from_triplets(
        (2, 3),
        vec![1, 0, 1, 1],
        vec![2, 1, 0, 2],
        vec![1.0, 2.0, 4.0, 8.0],
    );
    let rows: sprs::CsMat<f64> = triplets.to_csr();
    for host in [rows.clone(), triplets.to_csc()] {
        assert_eq!(Csr::from_sprs(sparse.stream(), host.view()).unwrap().to_sprs().unwrap(), rows);
    }
    let last_row = Csr::from_sprs(sparse.stream(), rows.slice_outer(1..)).unwrap();
    assert_eq!(last_row.triplets().unwrap(), [(0, 0, 4.0), (0, 2, 9.0)]);
    let coo = Coo::from_sprs(sparse.stream(), triplets.view()).unwrap();
    assert_eq!(coo.to_sprs().unwrap().to_csr(), rows);
}
