qvr_library(qvr_renderers renderers qvr_ir)
