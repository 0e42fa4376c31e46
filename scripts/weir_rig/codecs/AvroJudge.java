import java.io.BufferedReader;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.io.Decoder;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.Encoder;
import org.apache.avro.io.EncoderFactory;

/**
 * Turns Avro's JSON encoding into its bytes, and back. Each line of input has a schema, a tab, and either JSON or base64.
 * Argument: "to-bytes" or "to-json". Each line of output is base64, and is empty for what can't be read.
 */
public final class AvroJudge {
    private AvroJudge() {}

    public static void main(String[] arguments) throws IOException {
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        for (String line = input.readLine(); line != null; line = input.readLine()) {
            String[] parts = line.split("\t", -1);
            Schema schema = new Schema.Parser().parse(parts[0]);
            try {
                System.out.println(Base64.getEncoder().encodeToString(convert(schema, parts[1], arguments[0].equals("to-bytes"))));
            } catch (IOException | RuntimeException refusal) {
                System.out.println();
            }
        }
    }

    private static byte[] convert(Schema schema, String given, boolean toBytes) throws IOException {
        ByteArrayOutputStream output = new ByteArrayOutputStream();
        Decoder decoder = toBytes
                ? DecoderFactory.get().jsonDecoder(schema, given)
                : DecoderFactory.get().binaryDecoder(Base64.getDecoder().decode(given), null);
        // Small blocks with their sizes are the less common way to write a list.
        Encoder encoder = !toBytes
                ? EncoderFactory.get().jsonEncoder(schema, output)
                : given.length() % 2 == 0
                        ? EncoderFactory.get().binaryEncoder(output, null)
                        : new EncoderFactory().configureBlockSize(64).blockingBinaryEncoder(output, null);
        new GenericDatumWriter<Object>(schema).write(new GenericDatumReader<Object>(schema).read(null, decoder), encoder);
        encoder.flush();
        return output.toByteArray();
    }
}
