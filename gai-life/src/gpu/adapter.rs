//! Adapter selection, by wgpu's environment variables and by device type.

use crate::Error;
use crate::error::quote;
use pollster::block_on;
use wgpu::{Adapter, AdapterInfo, Backends, DeviceType, DownlevelFlags, PowerPreference};

/// The values of `WGPU_ADAPTER_NAME` and `WGPU_POWER_PREF`.
#[derive(Default)]
struct AdapterRequest {
    /// A substring of the adapter's name, in any letter case. The empty string matches every name.
    name: String,
    power_preference: PowerPreference,
}

impl AdapterRequest {
    fn from_env() -> Self {
        let name = std::env::var_os("WGPU_ADAPTER_NAME").unwrap_or_default();
        Self {
            name: name.to_string_lossy().trim().into(),
            power_preference: PowerPreference::from_env().unwrap_or_default(),
        }
    }

    /// Returns the index of the best of `candidates`.
    fn select(&self, candidates: &[AdapterInfo]) -> Result<usize, Error> {
        let name = self.name.to_lowercase();
        let matching = (0..candidates.len())
            .filter(|&index| candidates[index].name.to_lowercase().contains(&name));
        matching.min_by_key(|&index| self.rank(&candidates[index])).ok_or_else(|| {
            if candidates.is_empty() {
                return Error::Gpu("no GPU adapter was found".into());
            }
            let names = Vec::from_iter(candidates.iter().map(|info| format!("`{}`", info.name)));
            Error::Gpu(format!(
                "no GPU adapter matches WGPU_ADAPTER_NAME={}; the adapters are {}",
                quote(&self.name),
                names.join(", ")
            ))
        })
    }

    /// The sort key of an adapter; the lowest is selected. OpenGL does not report whether hardware is
    /// discrete, so the back end takes precedence over the device type.
    fn rank(&self, info: &AdapterInfo) -> (bool, bool, u8) {
        let prefers_low_power = self.power_preference == PowerPreference::LowPower;
        let type_rank = match info.device_type {
            DeviceType::DiscreteGpu => u8::from(prefers_low_power),
            DeviceType::IntegratedGpu => u8::from(!prefers_low_power),
            DeviceType::VirtualGpu | DeviceType::Other | DeviceType::Cpu => 2,
        };
        (is_software(info), !Backends::PRIMARY.contains(info.backend.into()), type_rank)
    }
}

pub(super) fn is_software(info: &AdapterInfo) -> bool {
    info.device_type == DeviceType::Cpu
}

/// Selects one of `adapters` by the rules of [`Gpu::open`](crate::Gpu::open), for a caller that
/// creates its own device.
///
/// # Errors
///
/// If none supports compute shaders and matches `WGPU_ADAPTER_NAME`.
pub fn select_adapter(adapters: impl IntoIterator<Item = Adapter>) -> Result<Adapter, Error> {
    let mut candidates = Vec::from_iter(adapters.into_iter().filter(|adapter| {
        adapter.get_downlevel_capabilities().flags.contains(DownlevelFlags::COMPUTE_SHADERS)
    }));
    let infos = Vec::from_iter(candidates.iter().map(Adapter::get_info));
    Ok(candidates.swap_remove(AdapterRequest::from_env().select(&infos)?))
}

/// Finds the machine's best adapter. OpenGL drivers are slow to load, so they are only enumerated if
/// the primary back ends have no matching hardware.
pub(super) fn find_adapter() -> Result<Adapter, Error> {
    let primary = enumerate_adapters(Backends::PRIMARY);
    match select_adapter(primary.clone()) {
        Ok(adapter) if !is_software(&adapter.get_info()) => Ok(adapter),
        _ => select_adapter(primary.into_iter().chain(enumerate_adapters(Backends::SECONDARY))),
    }
}

fn enumerate_adapters(backends: Backends) -> Vec<Adapter> {
    let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle_from_env();
    descriptor.backends &= backends;
    block_on(wgpu::Instance::new(descriptor).enumerate_adapters(backends))
}

#[cfg(test)]
mod tests {
    use super::*;
    use wgpu::Backend::{Gl, Vulkan};

    fn create_adapters() -> [AdapterInfo; 5] {
        [
            ("llvmpipe GL", DeviceType::Cpu, Gl),
            ("llvmpipe Vulkan", DeviceType::Cpu, Vulkan),
            ("Radeon GL", DeviceType::Other, Gl),
            ("Intel Iris", DeviceType::IntegratedGpu, Vulkan),
            ("NVIDIA RTX", DeviceType::DiscreteGpu, Vulkan),
        ]
        .map(|(name, device_type, backend)| AdapterInfo {
            name: name.into(),
            ..AdapterInfo::new(device_type, backend)
        })
    }

    #[test]
    fn any_hardware_is_preferred_to_software() {
        let adapters = create_adapters();
        for count in 1..=adapters.len() {
            assert_eq!(AdapterRequest::default().select(&adapters[..count]).unwrap(), count - 1);
        }
    }

    #[test]
    fn low_power_prefers_integrated_hardware_but_not_software() {
        let request =
            AdapterRequest { power_preference: PowerPreference::LowPower, ..Default::default() };
        assert_eq!(request.select(&create_adapters()).unwrap(), 3);
        assert_eq!(request.select(&create_adapters()[..3]).unwrap(), 2);
    }

    #[test]
    fn a_name_selects_by_substring_in_any_case_or_lists_the_adapters() {
        let select = |name: &str| {
            AdapterRequest { name: name.into(), ..Default::default() }.select(&create_adapters())
        };
        assert_eq!(["iris", "RADEON", "llvm"].map(|name| select(name).unwrap()), [3, 2, 1]);
        let message = select("Voodoo").unwrap_err().to_string();
        assert!(message.contains("WGPU_ADAPTER_NAME=`Voodoo`"), "{message}");
        assert!(message.contains("`Intel Iris`, `NVIDIA RTX`"), "{message}");
    }
}
