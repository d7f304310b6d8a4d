base_config: base.yml
mlp_dim: 128
use_remat: true
ici_tensor_parallelism: 2
