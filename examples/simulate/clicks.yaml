# A day of a shop's traffic, without a cluster or a broker:
#   ./bellows simulate examples/simulate/clicks.yaml --trace examples/simulate/day.csv --svg day.svg
apiVersion: bellows.dev/v1alpha1
kind: JobGraph
metadata:
  name: clicks
spec:
  vertices:
    - name: enrich
      parallelism: 6
      maxParallelism: 120
      steps:
        - read: {topic: clicks, format: JsonLines}
        - set: {mobile: "r.agent.contains('Mobile')"}
        - write: {topic: enriched-clicks, format: JsonLines}
