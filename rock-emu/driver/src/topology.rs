//! The files under `/sys` and `/dev` that describe a machine with the emulated cards.

use std::collections::BTreeMap;

use crate::card::{CLOCK_MHZ, Card, LDS_BYTES, SHADER_ENGINES};

const TOPOLOGY: &str = "sys/devices/virtual/kfd/kfd/topology";
pub(crate) const DRM_MAJOR: u32 = 226;

/// What the machine has besides its cards.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Host {
    pub(crate) cores: u64,
    /// The APIC ID of the first core, by which the runtime finds its name in `/proc/cpuinfo`.
    pub(crate) first_core: u64,
    pub(crate) memory: u64,
}

/// Relative paths and their contents. A path that ends with a slash is a folder.
pub(crate) type Files = BTreeMap<String, String>;
type Properties = Vec<(&'static str, u64)>;

struct Node {
    gpu_id: u32,
    name: &'static str,
    properties: Properties,
    bank: Properties,
    caches: Vec<String>,
    links: Vec<Properties>,
    peers: Vec<Properties>,
}

pub(crate) fn files(host: Host, cards: &[Card]) -> Files {
    let system = [("platform_oem", 0), ("platform_id", 0), ("platform_rev", 0)];
    let mut files = Files::from([
        ("dev/kfd".to_owned(), String::new()),
        ("sys/module/amdgpu/initstate".to_owned(), "live\n".to_owned()),
        (format!("{TOPOLOGY}/generation_id"), "1\n".to_owned()),
        (format!("{TOPOLOGY}/system_properties"), lines(&system)),
    ]);
    processor(host, cards).write(0, &mut files);
    for card in cards {
        gpu(card, cards).write(card.node(), &mut files);
        let minor = card.render_minor();
        files.insert(format!("dev/dri/renderD{minor}"), String::new());
        for name in [format!("card{}", card.index), format!("renderD{minor}")] {
            let path = format!("sys/dev/char/{DRM_MAJOR}:{minor}/device/drm/{name}/");
            files.insert(path, String::new());
        }
    }
    files
}

impl Node {
    fn write(self, number: usize, files: &mut Files) {
        let mut add =
            |path: &str, text| files.insert(format!("{TOPOLOGY}/nodes/{number}/{path}"), text);
        let all = |list: &[Properties]| list.iter().map(|it| lines(it)).collect::<Vec<_>>();
        let mut properties = String::new();
        for (folder, entries) in [
            ("mem_banks", all(&[self.bank])),
            ("caches", self.caches),
            ("io_links", all(&self.links)),
            ("p2p_links", all(&self.peers)),
        ] {
            properties += &format!("{folder}_count {}\n", entries.len());
            add(&format!("{folder}/"), String::new());
            for (index, text) in entries.into_iter().enumerate() {
                add(&format!("{folder}/{index}/properties"), text);
            }
        }
        let (counts, rest) = self.properties.split_at(2);
        add("properties", lines(counts) + &properties + &lines(rest));
        add("gpu_id", format!("{}\n", self.gpu_id));
        add("name", format!("{}\n", self.name));
    }
}

fn processor(host: Host, cards: &[Card]) -> Node {
    let mut properties = vec![
        ("cpu_cores_count", host.cores),
        ("simd_count", 0),
        ("cpu_core_id_base", host.first_core),
    ];
    let of_gpus = [
        "simd_id_base",
        "max_waves_per_simd",
        "lds_size_in_kb",
        "gds_size_in_kb",
        "num_gws",
        "wave_front_size",
        "array_count",
        "simd_arrays_per_engine",
        "cu_per_simd_array",
        "simd_per_cu",
        "max_slots_scratch_cu",
        "gfx_target_version",
        "vendor_id",
        "device_id",
        "location_id",
        "domain",
        "drm_render_minor",
        "hive_id",
        "num_sdma_engines",
        "num_sdma_xgmi_engines",
        "num_sdma_queues_per_engine",
        "num_cp_queues",
    ];
    properties.extend(of_gpus.map(|name| (name, 0)));
    properties.push(("max_engine_clk_ccompute", CLOCK_MHZ.into()));
    // ROCr takes a link from the CPU to mean a large BAR.
    let links = cards.iter().filter(|card| card.large_bar).map(|card| link(0, card.node()));
    Node {
        gpu_id: 0,
        name: "",
        properties,
        bank: bank(0, host.memory),
        caches: Vec::new(),
        links: links.collect(),
        peers: Vec::new(),
    }
}

fn gpu(card: &Card, cards: &[Card]) -> Node {
    let (major, minor, stepping) = card.version;
    let units = card.compute_units();
    let first_simd = 0x8000_1000 + 0x1000 * card.index as u32;
    let properties = [
        ("cpu_cores_count", 0),
        ("simd_count", units * card.simds_per_unit()),
        ("cpu_core_id_base", 0),
        ("simd_id_base", first_simd),
        ("max_waves_per_simd", card.waves_per_simd()),
        ("lds_size_in_kb", (LDS_BYTES >> 10) as u32),
        ("gds_size_in_kb", 0),
        ("num_gws", card.wave_sync_resources()),
        ("wave_front_size", card.target.target().wave_size()),
        ("array_count", SHADER_ENGINES),
        ("simd_arrays_per_engine", 1),
        ("cu_per_simd_array", units / SHADER_ENGINES),
        ("simd_per_cu", card.simds_per_unit()),
        ("max_slots_scratch_cu", 32),
        ("gfx_target_version", major * 10_000 + minor * 100 + stepping),
        ("vendor_id", 0x1002),
        ("device_id", card.device_id),
        ("location_id", (card.node() as u32) << 8),
        ("domain", 0),
        ("drm_render_minor", card.render_minor()),
        ("hive_id", 0),
        ("num_sdma_engines", if card.is_integrated() { 1 } else { 2 }),
        ("num_sdma_xgmi_engines", 0),
        ("num_sdma_queues_per_engine", 2),
        ("num_cp_queues", 24),
        ("max_engine_clk_fcompute", CLOCK_MHZ),
        ("local_mem_size", 0),
        ("fw_version", firmware(card)),
        ("capability", capabilities(card)),
        ("debug_prop", 0),
        ("sdma_fw_version", 58),
        ("num_xcc", 1),
        ("max_engine_clk_ccompute", CLOCK_MHZ),
    ];
    let mut properties = properties.map(|(name, value)| (name, u64::from(value))).to_vec();
    properties.push(("unique_id", card.unique_id));
    let peers = cards.iter().filter(|other| other.index != card.index && card.reaches(other));
    Node {
        gpu_id: card.gpu_id(),
        name: "ip discovery",
        properties,
        bank: bank(if card.large_bar { 1 } else { 2 }, card.vram),
        caches: vec![cache(first_simd, 1, 16), cache(first_simd, 2, 2048)],
        links: vec![link(card.node(), 0)],
        peers: peers.map(|other| link(card.node(), other.node())).collect(),
    }
}

/// The command processor's firmware. ROCr chooses features by it: these versions need none of its
/// workarounds, and do not reclaim scratch asynchronously.
fn firmware(card: &Card) -> u32 {
    match card.version {
        (8, ..) => 730,
        (9, 4.., _) => 150,
        (9, ..) => 470,
        (10, ..) => 150,
        _ => 2400,
    }
}

/// `HSA_CAP_*`.
fn capabilities(card: &Card) -> u32 {
    let (double_mapped_rings, sram_ecc, svm) = (1 << 14, 1 << 26, 1 << 27);
    let (trap_debugging, debugging_firmware) = (0b111 << 15, 1 << 29);
    let doorbell = |kind: u32| kind << 12;
    let mut bits = match card.generation() {
        8 => doorbell(1) | double_mapped_rings,
        _ => doorbell(2) | trap_debugging | debugging_firmware,
    };
    bits |= if card.has_svm() { svm } else { 0 };
    bits | if card.has_sram_ecc() { sram_ecc } else { 0 }
}

/// `heap` is 0 for system memory, 1 for VRAM that the CPU can map, and 2 for VRAM that it cannot.
fn bank(heap: u64, bytes: u64) -> Properties {
    vec![
        ("heap_type", heap),
        ("size_in_bytes", bytes),
        ("flags", 0),
        ("width", 128),
        ("mem_clk_max", CLOCK_MHZ.into()),
    ]
}

fn cache(first_simd: u32, level: u64, kibibytes: u64) -> String {
    let data_cache_of_a_gpu = 1 | 8;
    let properties = [
        ("processor_id_low", first_simd.into()),
        ("level", level),
        ("size", kibibytes),
        ("cache_line_size", 64),
        ("cache_lines_per_tag", 0),
        ("association", 0),
        ("latency", 0),
        ("type", data_cache_of_a_gpu),
    ];
    lines(&properties) + "sibling_map 1,0,0,0,0,0,0,0\n"
}

/// A PCIe link with atomics. One between two GPUs goes through the CPU.
fn link(from: usize, to: usize) -> Properties {
    vec![
        ("type", 2),
        ("version_major", 0),
        ("version_minor", 0),
        ("node_from", from as u64),
        ("node_to", to as u64),
        ("weight", if from == 0 || to == 0 { 20 } else { 40 }),
        ("min_latency", 0),
        ("max_latency", 0),
        ("min_bandwidth", 312),
        ("max_bandwidth", 32_000),
        ("recommended_transfer_size", 0),
        ("flags", 1),
    ]
}

fn lines(properties: &[(&str, u64)]) -> String {
    properties.iter().map(|(name, value)| format!("{name} {value}\n")).collect()
}
