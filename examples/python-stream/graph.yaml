# A Python step in a stream:
#   ./bellows run examples/python-stream/graph.yaml --for 30s
apiVersion: bellows.dev/v1alpha1
kind: JobGraph
metadata:
  name: python-stream
spec:
  vertices:
    - name: numbers
      maxParallelism: 1
      steps:
        - generate: {rate: 5, fields: {number: i}}
    - name: factors
      maxParallelism: 4
      steps:
        - exec: {command: [python3, examples/python-stream/factors.py], protocol: Reply}
        - write: {path: "-"}
  edges:
    - {from: numbers, to: factors}
