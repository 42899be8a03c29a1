# Counts the words of the manual. Run it from the project's root:
#   ./bellows run examples/wordcount.yaml
apiVersion: bellows.dev/v1alpha1
kind: JobGraph
metadata:
  name: wordcount
spec:
  vertices:
    - name: split
      steps:
        - read: {path: docs/*.md, format: Text}
        - explode: {field: word, from: "r.line.lowerAscii().split(' ')"}
        - filter: r.word != ''
    - name: count
      parallelism: 100 # only a plan: it is cut down once the shuffle's size is known
      steps:
        - aggregate: {fields: {total: count()}}
        - write: {path: out/wordcount, format: JsonLines, ifExists: Replace}
  edges:
    - {from: split, to: count, key: [word]}
