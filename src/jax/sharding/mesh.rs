use super::ShardingConfig;
use crate::prelude::*;
use itertools::izip;

pub struct Axis {
    pub name: String,
    /// Within a slice, and between slices.
    pub sizes: [u64; 2],
}

impl Axis {
    pub fn size(&self) -> u64 {
        self.sizes[0] * self.sizes[1]
    }
}

impl ShardingConfig {
    /// The axes in mesh order. `devices` counts all slices.
    pub fn mesh(&self, devices: u64, slices: u64) -> Result<Vec<Axis>> {
        if devices == 0 || slices == 0 || !devices.is_multiple_of(slices) {
            bail!("impossible mesh: {devices} devices do not divide into {slices} slices; --devices counts all slices");
        }
        let within = self.fill(0, devices / slices, "devices in a slice")?;
        let between = self.fill(1, slices, "slices")?;
        let axes = izip!(&self.mesh_axes, within, between);
        Ok(axes.map(|(name, within, between)| Axis { name: name.clone(), sizes: [within, between] }).collect())
    }

    fn fill(&self, level: usize, total: u64, unit: &str) -> Result<Vec<u64>> {
        let sizes: Vec<i64> = self.mesh_axes.iter().map(|axis| self.size(level, axis)).collect::<Result<_>>()?;
        let keys = |wanted: fn(i64) -> bool| {
            let chosen = self.mesh_axes.iter().zip(&sizes).filter(|(_, size)| wanted(**size));
            chosen
                .filter_map(|(axis, size)| Some(format!("{}={size}", self.size_setting(level, axis)?.0)))
                .collect_vec()
        };
        let (open, fixed) = (keys(|size| size == -1), keys(|size| size > 1));
        let product = sizes.iter().fold(1u64, |product, size| product.saturating_mul(size.unsigned_abs()));
        let arithmetic = if fixed.is_empty() {
            format!("every {} size is 1", self.conventions.levels[level])
        } else {
            format!("{} = {product}", fixed.join(" × "))
        };
        let fault = match &open[..] {
            [] if product != total => {
                format!("{arithmetic}, but the number of {unit} is {total}; change a size, or set one to -1")
            }
            [rest] if !total.is_multiple_of(product) => format!(
                "{arithmetic}, and {total} ({unit}) / {product} leaves no whole number for {rest}; change a size"
            ),
            [_, _, ..] => format!("{} each ask for what is left; keep one -1", open.join(" and ")),
            _ => return Ok(sizes.into_iter().map(|size| u64::try_from(size).unwrap_or(total / product)).collect()),
        };
        bail!("{}: impossible mesh: {fault}", self.path)
    }
}
