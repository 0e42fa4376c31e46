import java.util.Map;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.springframework.kafka.core.DefaultKafkaConsumerFactory;
import org.springframework.kafka.core.DefaultKafkaProducerFactory;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.kafka.listener.ContainerProperties;
import org.springframework.kafka.listener.DeadLetterPublishingRecoverer;
import org.springframework.kafka.listener.DefaultErrorHandler;
import org.springframework.kafka.listener.KafkaMessageListenerContainer;
import org.springframework.kafka.listener.MessageListener;
import org.springframework.util.backoff.FixedBackOff;

/** Fails on every record. Arguments: bootstrap servers, group, topic, topic for dead letters. */
public final class FailingSpringListener {
    private FailingSpringListener() {}

    public static void main(String[] arguments) {
        Map<String, Object> settings =
                Map.of("bootstrap.servers", arguments[0], "auto.offset.reset", "earliest");
        ContainerProperties listening = new ContainerProperties(arguments[2]);
        listening.setGroupId(arguments[1]);
        listening.setMessageListener(
                (MessageListener<String, String>)
                        record -> {
                            throw new IllegalStateException("no stock of " + record.value());
                        });
        var consumers =
                new DefaultKafkaConsumerFactory<>(settings, new StringDeserializer(), new StringDeserializer());
        var producers =
                new DefaultKafkaProducerFactory<>(settings, new StringSerializer(), new StringSerializer());
        var recoverer =
                new DeadLetterPublishingRecoverer(
                        new KafkaTemplate<>(producers), (record, cause) -> new TopicPartition(arguments[3], 0));
        var container = new KafkaMessageListenerContainer<>(consumers, listening);
        container.setCommonErrorHandler(new DefaultErrorHandler(recoverer, new FixedBackOff(0, 0)));
        Runtime.getRuntime().addShutdownHook(new Thread(container::stop));
        container.start();
    }
}
