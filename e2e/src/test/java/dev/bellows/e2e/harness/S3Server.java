package dev.bellows.e2e.harness;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.List;

/** SeaweedFS in a pod, with the bucket "tests", and a Secret "s3" that holds its credentials. */
public record S3Server(Workspace workspace) {
    private static final String NAME = "s3";
    private static final String BUCKET = "tests";
    private static final String ROOT = "/buckets/" + BUCKET + "/";
    private static final long FOLDER_BIT = 1L << 31;

    public static S3Server in(Workspace workspace) {
        workspace.apply("""
                apiVersion: v1
                kind: Secret
                metadata: {name: s3}
                stringData:
                  AWS_ACCESS_KEY_ID: test
                  AWS_SECRET_ACCESS_KEY: test-secret
                  AWS_ENDPOINT_URL: http://s3.%s.svc:8333
                  AWS_REGION: us-east-1
                ---
                apiVersion: v1
                kind: Service
                metadata: {name: s3}
                spec: {selector: {app: s3}, ports: [{port: 8333}]}
                """.formatted(workspace.namespace()));
        String container = """
                image: %s, envFrom: [{secretRef: {name: s3}}], \
                command: [/opt/weed, server, -dir=/data, -ip=127.0.0.1, -s3.ip.bind=0.0.0.0, -master.telemetry=false, \
                -master.peers=none, -s3, -s3.port.iceberg=0, -master.volumeSizeLimitMB=64, -volume.max=50], \
                readinessProbe: {tcpSocket: {port: 8333}, periodSeconds: 1}""";
        Fixture.start(workspace, NAME, container.formatted(Cluster.image("fixtures")), "emptyDir: {}");
        String create = "echo s3.bucket.create -name $1 | /opt/weed shell -master=127.0.0.1:9333 || true";
        Await.until("the bucket", () -> workspace.shell(NAME, create, BUCKET).contains("created bucket"));
        return new S3Server(workspace);
    }

    /** The keys of all the objects in the bucket. */
    public List<String> keys() {
        return keysUnder("");
    }

    /** The records of all the JSON Lines objects in a folder. */
    public List<JsonNode> records(String folder) {
        return keysUnder(folder + "/").stream()
                .flatMap(key -> fetch(key).lines())
                .map(Cluster::json)
                .toList();
    }

    private List<String> keysUnder(String folder) {
        String listing = fetch(folder);
        if (listing.contains("404 Not Found")) {
            // SeaweedFS removes an emptied folder some time after its last object.
            return List.of();
        }
        List<String> keys = new ArrayList<>();
        for (JsonNode entry : Cluster.json(listing).path("Entries")) {
            String key = entry.path("FullPath").asText().substring(ROOT.length());
            boolean isFolder = (entry.path("Mode").asLong() & FOLDER_BIT) != 0;
            keys.addAll(isFolder ? keysUnder(key + "/") : List.of(key));
        }
        return keys;
    }

    /** Asks SeaweedFS's own file server, so that no code of Bellows has a part in the answer. */
    private String fetch(String key) {
        String url = "http://127.0.0.1:8888" + ROOT + key;
        return workspace.shell(NAME, "wget -qO- --header 'Accept: application/json' \"$1\" 2>&1 || true", url);
    }

    public void stop() {
        workspace.kubectl("delete", "pod,service,secret", NAME, "--wait=false");
    }
}
