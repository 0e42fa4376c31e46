import java.util.Properties;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.generic.GenericRecordBuilder;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;

/**
 * Writes with Apicurio's own serializers: Avro and then Protobuf, each with its id in a header and then before the value.
 * Arguments: bootstrap servers, the URL of Apicurio's API, and what the names of the topics start with.
 */
public final class ApicurioWriter {
    private ApicurioWriter() {}

    public static void main(String[] arguments) throws Exception {
        Object avro = new GenericRecordBuilder(SchemaBuilder.record("Parcel").fields().requiredString("to").endRecord())
                .set("to", "Lund")
                .build();
        // By name, so that this file compiles without the serializers' jars.
        Object protobuf = Class.forName("com.google.protobuf.SourceContext")
                .getMethod("parseFrom", byte[].class)
                .invoke(null, (Object) new byte[] {0x0a, 1, 'a'});
        for (boolean inHeaders : new boolean[] {true, false}) {
            write(arguments, "avro", "avro.AvroKafkaSerializer", avro, inHeaders);
            write(arguments, "protobuf", "protobuf.ProtobufKafkaSerializer", protobuf, inHeaders);
        }
        System.exit(0);
    }

    private static void write(String[] arguments, String ending, String serializer, Object value, boolean inHeaders) throws Exception {
        Properties settings = new Properties();
        settings.put("bootstrap.servers", arguments[0]);
        settings.put("key.serializer", "org.apache.kafka.common.serialization.StringSerializer");
        settings.put("value.serializer", "io.apicurio.registry.serde." + serializer);
        settings.put("apicurio.registry.url", arguments[1]);
        settings.put("apicurio.registry.auto-register", "true");
        settings.put("apicurio.registry.headers.enabled", String.valueOf(inHeaders));
        try (KafkaProducer<String, Object> producer = new KafkaProducer<>(settings)) {
            producer.send(new ProducerRecord<>(arguments[2] + ending, value)).get();
        }
    }
}
