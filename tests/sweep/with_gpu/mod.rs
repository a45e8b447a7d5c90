mod eigen;
mod factors;
mod matrices;
mod singular;
mod vectors;
