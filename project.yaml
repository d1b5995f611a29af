name: examples
language: "0.70"
targets: all
modules:
  - path: examples/crop_yield.qvr
    name: crop_yield
    data: examples/data/crop_yield.json
  - path: examples/dose_response.qvr
    name: dose_response
    data: examples/data/dose_response.json
  - path: examples/exam.qvr
    name: exam
    data: examples/data/exam.json
  - path: examples/exchange_rate.qvr
    name: exchange_rate
    data: examples/data/exchange_rate.json
  - path: examples/fish_lengths.qvr
    name: fish_lengths
    data: examples/data/fish_lengths.json
  - path: examples/insurance_claims.qvr
    name: insurance_claims
    data: examples/data/insurance_claims.json
  - path: examples/meta_analysis.qvr
    name: meta_analysis
    data: examples/data/meta_analysis.json
  - path: examples/occupancy.qvr
    name: occupancy
    data: examples/data/occupancy.json
  - path: examples/recognition.qvr
    name: recognition
    data: examples/data/recognition.json
  - path: examples/relapse.qvr
    name: relapse
    data: examples/data/relapse.json
  - path: examples/satisfaction.qvr
    name: satisfaction
    data: examples/data/satisfaction.json
  - path: examples/turnout.qvr
    name: turnout
    data: examples/data/turnout.json
  - path: examples/whale_dives.qvr
    name: whale_dives
    data: examples/data/whale_dives.json
