package dev.bellows.shuffle.s3;

/** An object, or the folder of those under it. The key is not escaped, and is empty for the whole bucket. */
record S3Path(String bucket, String key) {
    private static final String SCHEME = "s3://";

    static S3Path parse(String path) {
        String[] parts =
                path.startsWith(SCHEME) ? path.substring(SCHEME.length()).split("/", 2) : new String[] {""};
        if (parts[0].isEmpty()) {
            throw new IllegalArgumentException("'" + path + "' is not of the form s3://bucket/key");
        }
        return new S3Path(parts[0], parts.length == 2 ? parts[1] : "");
    }

    /** What the keys under this folder start with. */
    String prefix() {
        return key.isEmpty() ? "" : key + "/";
    }

    S3Path resolve(String name) {
        return new S3Path(bucket, prefix() + name);
    }

    @Override
    public String toString() {
        return SCHEME + bucket + "/" + key;
    }
}
