import java.util.Properties;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.CloseOptions;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.errors.LogAndContinueProcessingExceptionHandler;
import org.apache.kafka.streams.kstream.Consumed;

/**
 * Reads one topic as a member of a streams group. Arguments: bootstrap servers, group, topic. With a fourth, it fails
 * on every record, and that is its topic for dead letters.
 */
public final class StreamsApp {
    private StreamsApp() {}

    public static void main(String[] arguments) {
        Properties settings = new Properties();
        settings.put("bootstrap.servers", arguments[0]);
        settings.put("application.id", arguments[1]);
        settings.put("group.protocol", "streams");
        settings.put("commit.interval.ms", "500");
        settings.put("state.dir", "streams-" + ProcessHandle.current().pid());
        boolean fails = arguments.length > 3;
        if (fails) {
            settings.put("errors.dead.letter.queue.topic.name", arguments[3]);
            settings.put("processing.exception.handler", LogAndContinueProcessingExceptionHandler.class);
        }

        StreamsBuilder builder = new StreamsBuilder();
        builder.stream(arguments[2], Consumed.with(Serdes.ByteArray(), Serdes.String()))
                .foreach(
                        (key, value) -> {
                            if (fails) {
                                throw new IllegalStateException("no stock of " + value);
                            }
                        });

        KafkaStreams streams = new KafkaStreams(builder.build(), settings);
        CloseOptions leave =
                CloseOptions.groupMembershipOperation(CloseOptions.GroupMembershipOperation.LEAVE_GROUP);
        Runtime.getRuntime().addShutdownHook(new Thread(() -> streams.close(leave)));
        streams.start();
    }
}
