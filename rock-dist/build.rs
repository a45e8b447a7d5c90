//! Tells the doctor which targets the release series cannot build.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=series.toml");
    let series: toml::Table = include_str!("series.toml").parse()?;
    let targets: Vec<String> = series["unbuildable"].clone().try_into()?;
    println!("cargo::rustc-env=ROCK_UNBUILDABLE={}", targets.join(" "));
    Ok(())
}
