/** The ggml functions that build and compute a graph. `L` is a 64-bit integer and `f` a float; see `abi.ts` for the rest. */
export const GGML_FUNCTIONS = {
  ggml_init: 'p:p',
  ggml_free: 'p:',
  ggml_new_tensor_4d: 'piLLLL:p',
  ggml_permute: 'ppiiii:p',
  ggml_mul_mat: 'ppp:p',
  ggml_mul_mat_id: 'pppp:p',
  ggml_flash_attn_ext_impl: 'ppppppfff:p',
  ggml_glu_impl: 'pppi:p',
  ggml_silu: 'pp:p',
  ggml_gelu: 'pp:p',
  ggml_gated_delta_net: 'pppppppL:p',
  ggml_view_4d: 'ppLLLLpppp:p',
  ggml_new_graph_custom: 'ppi:p',
  ggml_build_forward_expand: 'pp:',
  __wrap_ggml_graph_plan: 'ppip:',
  ggml_graph_compute: 'pp:i',
};
