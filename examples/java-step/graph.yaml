# A Java step with keyed state. With `rate` in place of `count`, the same class runs in a stream.
#   ./mvnw -q -pl examples/java-step -am package -DskipTests
#   BELLOWS_PLUGINS=examples/java-step/target ./bellows run examples/java-step/graph.yaml
apiVersion: bellows.dev/v1alpha1
kind: JobGraph
metadata:
  name: java-step
spec:
  vertices:
    - name: readings
      steps:
        - generate:
            count: 90
            fields:
              minute: i / 3
              sensor: "['attic', 'cellar', 'kitchen'][i % 3]"
              degrees: 15 + i / 30 * (i % 3)
    - name: changes
      steps:
        - java: {class: example.changes.Changes, config: {field: degrees}}
        - write: {path: "-"}
  edges:
    - {from: readings, to: changes, key: [sensor], sortBy: [minute]}
