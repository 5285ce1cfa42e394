package curator.logger.spring;

import curator.logger.Messages;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.springframework.integration.support.MutableMessage;
import org.springframework.messaging.Message;
import org.springframework.messaging.support.ErrorMessage;
import org.springframework.messaging.support.GenericMessage;
import org.springframework.util.ClassUtils;

/** Reads and writes the header that holds a message's id. */
final class MessageIds {
  /** This header has the ids of an aggregate's parts, as far as the next channel. */
  static final String PARTS = "prov_parts";

  /** An interceptor cannot tell where a message is bound, so JMS's name serves if JMS is there. */
  private static final String HEADER =
      ClassUtils.isPresent("jakarta.jms.Message", null) ? Messages.JMS_HEADER : Messages.HEADER;

  private MessageIds() {}

  static Optional<String> of(Message<?> message) {
    Map<String, Object> headers = message.getHeaders();
    return Messages.idIn(headers.get(Messages.HEADER))
        .or(() -> Messages.idIn(headers.get(Messages.JMS_HEADER)));
  }

  /** Returns the message with this id and no other. One of an unknown class is left as it is. */
  static Message<?> with(Message<?> message, String id) {
    Map<String, Object> headers = new HashMap<>(message.getHeaders());
    headers.remove(PARTS);
    headers.remove(Messages.HEADER);
    headers.remove(Messages.JMS_HEADER);
    headers.put(HEADER, id);
    if (headers.equals(new HashMap<>(message.getHeaders()))) {
      return message;
    } else if (message.getClass() == GenericMessage.class) {
      return new GenericMessage<>(message.getPayload(), headers);
    } else if (message.getClass() == MutableMessage.class) {
      return new MutableMessage<>(message.getPayload(), headers);
    } else if (message instanceof ErrorMessage error && error.getClass() == ErrorMessage.class) {
      return new ErrorMessage(error.getPayload(), headers, error.getOriginalMessage());
    }
    return message;
  }
}
