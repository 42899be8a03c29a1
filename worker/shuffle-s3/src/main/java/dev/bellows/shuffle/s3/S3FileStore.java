package dev.bellows.shuffle.s3;

import dev.bellows.runtime.files.FileStore;
import dev.bellows.runtime.files.StoredFile;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.NoSuchFileException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import software.amazon.awssdk.services.s3.model.HeadObjectResponse;

/** Users' files in buckets. A folder is a prefix, and a move is a copy inside the store. */
final class S3FileStore implements FileStore {
    private final S3Objects objects;

    S3FileStore(S3Objects objects) {
        this.objects = objects;
    }

    @Override
    public Optional<StoredFile> find(String path) throws IOException {
        S3Path object = S3Path.parse(path);
        if (object.key().isEmpty()) {
            return Optional.empty();
        }
        try {
            HeadObjectResponse head = objects.call(
                    object,
                    s3 -> s3.headObject(ask -> ask.bucket(object.bucket()).key(object.key())));
            return Optional.of(new StoredFile(path, head.contentLength()));
        } catch (NoSuchFileException e) {
            return Optional.empty();
        }
    }

    @Override
    public List<StoredFile> list(String folder, Predicate<String> worthEntering) throws IOException {
        S3Path root = S3Path.parse(folder);
        return objects.list(root).stream()
                .filter(object -> !object.key().endsWith("/"))
                .map(object -> new StoredFile(new S3Path(root.bucket(), object.key()).toString(), object.size()))
                .toList();
    }

    @Override
    public InputStream open(String path, long offset) throws IOException {
        return ResumingDownload.open(objects, S3Path.parse(path), offset, null);
    }

    @Override
    public OutputStream create(String path) {
        return new BufferedOutputStream(new UploadStream(objects, S3Path.parse(path)));
    }

    @Override
    public void move(String from, String to) throws IOException {
        long size = find(from).orElseThrow(() -> new NoSuchFileException(from)).size();
        MultipartUpload.copy(objects, S3Path.parse(from), size, S3Path.parse(to));
        delete(List.of(from));
    }

    @Override
    public void delete(List<String> paths) throws IOException {
        Map<String, List<String>> keysByBucket = paths.stream()
                .map(S3Path::parse)
                .collect(Collectors.groupingBy(S3Path::bucket, Collectors.mapping(S3Path::key, Collectors.toList())));
        for (Map.Entry<String, List<String>> bucket : keysByBucket.entrySet()) {
            objects.delete(bucket.getKey(), bucket.getValue());
        }
    }

    @Override
    public void deleteFolder(String folder) throws IOException {
        objects.deleteFolder(S3Path.parse(folder));
    }

    @Override
    public void close() {
        objects.close();
    }
}
