# Python turns gzipped access logs into sessions, which are written as Parquet, one folder a day:
#   python3 examples/sessions/make_logs.py out/logs
#   ./bellows run examples/sessions/graph.yaml
apiVersion: bellows.dev/v1alpha1
kind: JobGraph
metadata:
  name: sessions
spec:
  vertices:
    - name: logs
      steps:
        - read: {path: out/logs/*.log.gz, format: Text}
        - set: {parts: "r.line.split(' ')"}
        - set: {time: "timestamp(r.parts[0])", user: "r.parts[1]", page: "r.parts[3]"}
        - select: [time, user, page]
    - name: sessions
      steps:
        - exec: {command: [python3, examples/sessions/sessions.py, "30"]}
        - set: {start: timestamp(r.start), day: date(timestamp(r.start))}
        - write: {path: out/sessions, format: Parquet, partitionBy: [day], ifExists: ReplacePartitions}
  edges:
    # The program gets each user's views together, and in the order of their times.
    - {from: logs, to: sessions, key: [user], sortBy: [time]}
