package dev.bellows.runtime.format;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.bellows.model.graph.ColumnType;
import dev.bellows.model.graph.Format;
import dev.bellows.model.graph.FormulaEscape;
import dev.bellows.runtime.files.Compression;
import dev.bellows.runtime.files.FileStores;
import dev.bellows.runtime.files.Listing;
import dev.bellows.runtime.files.Split;
import dev.bellows.runtime.files.StoredFile;
import dev.bellows.runtime.files.UnusableFileException;
import dev.bellows.runtime.format.parquet.PageChecksums;
import dev.bellows.runtime.format.parquet.ParquetRows;
import dev.bellows.runtime.keyed.Workspace;
import dev.bellows.runtime.row.Row;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.parquet.bytes.BytesUtils;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.Util;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class ParquetTest {
    private @TempDir Path folder;

    /** The sample has a row group for each record, several codecs, and timestamps as Spark stores them. */
    @Test
    void readsAFileThatArrowWrote() throws IOException {
        try (InputStream sample = ParquetTest.class.getResourceAsStream("from-arrow.parquet")) {
            assertThat(Reading.in(folder).of("a.PARQUET", sample.readAllBytes()))
                    .containsExactly("""
                            {"small":-1,"unsigned":18446744073709551615,"real":0.5,"price":-12.30,"day":"1969-12-31",\
                            "at":"2024-01-31T09:30:00.250Z","name":"Zoë","grid":[[1,null],[],null],\
                            "people":[{"name":"Ann"},null],"counts":{"1":"one"}}""", """
                            {"small":null,"unsigned":1,"real":null,"price":null,"day":null,"at":null,"name":null,\
                            "grid":[],"people":null,"counts":null}""");
        }
    }

    @ParameterizedTest
    @EnumSource
    void keepsEveryKindOfValue(Compression compression) throws IOException {
        Map<String, @Nullable Object> fields = new LinkedHashMap<>();
        fields.put("nothing", null);
        fields.put("flag", true);
        fields.put("count", Long.MIN_VALUE);
        fields.put("ratio", 0.1);
        fields.put("a name.with dots", "é");
        fields.put("price", new BigDecimal("-1234567890123456789012.50"));
        fields.put("day", LocalDate.of(1900, 2, 28));
        fields.put("micros", Instant.parse("1500-01-01T00:00:00.000001Z"));
        fields.put("nanos", Instant.parse("1969-12-31T23:59:59.999999999Z"));
        fields.put("bytes", new byte[] {0, -1});
        fields.put("nested", Map.of("list", Arrays.asList(List.of(Map.of("x", 1L)), List.of(), null)));
        Row row = Row.of(fields);

        write(compression, List.of(row));

        try (var stores = new FileStores(folder, Map.of())) {
            StoredFile file = Reading.filesOf("a.parquet", stores).get(0);
            try (var rows = new ParquetRows(
                    stores.holding(file.path()),
                    Split.share(List.of(file), 0, 1).get(0))) {
                assertThat(rows.next()).isEqualTo(row);
            }
        }
    }

    @Test
    void widensAColumnWithoutLosingAValue() throws IOException {
        write(
                Compression.NONE,
                List.of(
                        Row.of(new TreeMap<>(Map.of("a", 1L, "b", 1L, "c", Long.MAX_VALUE, "d", 1L))),
                        Row.of(new TreeMap<>(Map.of(
                                "a", 0.5, "b", new BigDecimal("0.25"), "c", 0.5, "d", List.of(2L), "e", true)))));

        assertThat(Reading.in(folder).inTasks("a.parquet", 1))
                .containsExactly(
                        "{\"a\":1.0,\"b\":1.00,\"c\":\"9223372036854775807\",\"d\":\"1\",\"e\":null}",
                        "{\"a\":0.5,\"b\":0.25,\"c\":\"0.5\",\"d\":\"[2]\",\"e\":true}");
    }

    @Test
    void givesEachRowGroupToOneSplitAndConvertsDeclaredColumns() throws IOException {
        write(
                Compression.NONE,
                IntStream.range(0, 20_000)
                        .mapToObj(n -> Row.of(Map.of("n", n == 19_000 ? "x" : "" + n)))
                        .toList());
        Reading reading = Reading.in(folder).declaring(Map.of("n", ColumnType.INT));

        List<String> records = reading.inTasks("a.parquet", 9);

        assertThat(records).hasSize(20_000).startsWith("{\"n\":0}").isEqualTo(reading.inTasks("a.parquet", 1));
        assertThat(records.get(19_000)).isEqualTo("bad: a.parquet, record 19001: column n: 'x' is not a number");
    }

    @Test
    void namesAFileThatIsNotParquet() {
        assertThatThrownBy(() -> Reading.in(folder).of("a.parquet", "name,city\nAnn,Oslo\n"))
                .isInstanceOf(UnusableFileException.class)
                .hasMessageContaining("a.parquet cannot be read as Parquet");
    }

    /** The sample is one list of 30 million equal numbers. */
    @Test
    void refusesARecordThatWouldFillTheHeap() throws IOException {
        try (InputStream sample = ParquetTest.class.getResourceAsStream("long-list.parquet")) {
            assertThatThrownBy(() -> Reading.in(folder).of("a.parquet", sample.readAllBytes()))
                    .isInstanceOf(UnusableFileException.class)
                    .hasMessageContaining("more than 128 MiB");
        }
    }

    @Test
    void takesNoMemoryForAColumnThatTheFileCannotHold() throws IOException {
        write(Compression.NONE, List.of(Row.of(Map.of("n", 1L))));
        byte[] file = withColumn(
                Files.readAllBytes(folder.resolve("a.parquet")), column -> column.setTotal_compressed_size(1L << 40));

        assertThatThrownBy(() -> Reading.in(folder).of("a.parquet", file))
                .isInstanceOf(UnusableFileException.class)
                .hasMessageContaining("larger than the file");
    }

    @ParameterizedTest
    @ValueSource(ints = {Integer.MAX_VALUE, 2, -1})
    void takesNoMemoryForValuesThatADictionaryCannotHold(int claimed) throws IOException {
        write(Compression.NONE, Collections.nCopies(50, Row.of(Map.of("n", 1L))));
        byte[] sound = Files.readAllBytes(folder.resolve("a.parquet"));
        var rest = new ByteArrayInputStream(sound);
        var changed = new ByteArrayOutputStream();
        changed.write(rest.readNBytes(4));
        PageHeader header = Util.readPageHeader(rest);
        header.dictionary_page_header.setNum_values(claimed);
        Util.writePageHeader(header, changed);
        rest.transferTo(changed);
        int growth = changed.size() - sound.length;
        byte[] file = withColumn(
                changed.toByteArray(),
                column -> column.setTotal_compressed_size(column.total_compressed_size + growth)
                        .setData_page_offset(column.data_page_offset + growth));

        assertThatThrownBy(() -> Reading.in(folder).of("a.parquet", file))
                .isInstanceOf(UnusableFileException.class)
                .hasMessageEndingWith(
                        "a.parquet cannot be read as Parquet: the dictionary of column n claims %d values in 8 bytes",
                        claimed);
    }

    @ParameterizedTest
    @EnumSource
    void aChangedPageFailsItsChecksumInAReadAndBeforeAQuery(Compression compression) throws IOException {
        write(compression, List.of(Row.of(Map.of("n", 1L)), Row.of(Map.of("n", 2L))));
        verifyChecksumsInTwoTasks();
        byte[] file = Files.readAllBytes(folder.resolve("a.parquet"));
        var pages = new ByteArrayInputStream(file, 4, file.length - 4);
        int pageBytes = Util.readPageHeader(pages).compressed_page_size;
        file[file.length - pages.available() + pageBytes - 1] ^= 1;

        assertThatThrownBy(() -> Reading.in(folder).of("a.parquet", file))
                .isInstanceOf(UnusableFileException.class)
                .hasMessageContainingAll("a.parquet", "checksum");
        assertThatThrownBy(this::verifyChecksumsInTwoTasks)
                .isInstanceOf(UnusableFileException.class)
                .hasMessageEndingWith("a.parquet cannot be read as Parquet: a page of column n fails its checksum");
    }

    private void verifyChecksumsInTwoTasks() throws IOException {
        try (var stores = new FileStores(folder, Map.of())) {
            String path = stores.complete("a.parquet");
            List<StoredFile> files = Listing.of(stores.holding(path), path).files();
            for (int task = 0; task < 2; task++) {
                for (Split split : Split.share(files, task, 2)) {
                    PageChecksums.verify(stores.holding(split.file().path()), split);
                }
            }
        }
    }

    /** Changes what the footer says of the first column. */
    private static byte[] withColumn(byte[] file, Consumer<ColumnMetaData> change) throws IOException {
        int length = ByteBuffer.wrap(file).order(ByteOrder.LITTLE_ENDIAN).getInt(file.length - 8);
        int start = file.length - 8 - length;
        FileMetaData footer = Util.readFileMetaData(new ByteArrayInputStream(file, start, length));
        change.accept(footer.row_groups.get(0).columns.get(0).meta_data);
        var changed = new ByteArrayOutputStream();
        changed.write(file, 0, start);
        Util.writeFileMetaData(footer, changed);
        BytesUtils.writeIntLittleEndian(changed, changed.size() - start);
        changed.write(file, file.length - 4, 4);
        return changed.toByteArray();
    }

    private void write(Compression compression, List<Row> rows) throws IOException {
        var writers = new RecordWriters(
                Format.PARQUET, FormulaEscape.NONE, compression, new Workspace(32 << 10, folder.resolve("spill")));
        try (var writer = new RollingWriter(writers, () -> Files.newOutputStream(folder.resolve("a.parquet")))) {
            for (Row row : rows) {
                writers.admit(row);
                writer.write(row);
            }
            writer.finish();
        }
    }
}
