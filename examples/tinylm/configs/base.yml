vocab_size: 64 # Number of distinct tokens.
embed_dim: 16 # Width of each token's vector.
mlp_dim: 32 # Width of the hidden layer.
use_remat: false # Recompute the hidden layer in the backward pass, to save memory.

batch_size: 8 # Sequences in one step, over all devices.
sequence_length: 4
steps: 5
learning_rate: 0.5
# Steps over which the learning rate climbs from zero.
warmup_steps: 2

mesh_axes: [data, tensor]
ici_data_parallelism: -1 # -1 takes the devices that are left.
ici_tensor_parallelism: 1
logical_axis_rules:
  - [batch, data]
  - [mlp, tensor]
  - [vocab, tensor]
  - [embed, []]
