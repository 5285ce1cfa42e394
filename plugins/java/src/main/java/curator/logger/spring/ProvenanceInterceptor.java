package curator.logger.spring;

import curator.logger.Activity;
import curator.logger.Entity;
import curator.logger.Messages;
import curator.logger.ProvenanceLogger;
import curator.logger.Step;
import curator.logger.StepBuilder;
import curator.logger.Vertex;
import curator.logger.internal.Faults;
import curator.logger.internal.Terms;
import curator.logger.spring.OpenSteps.Handling;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.WeakHashMap;
import java.util.stream.Stream;
import org.springframework.integration.aggregator.DefaultAggregateHeadersFunction;
import org.springframework.integration.channel.DirectChannel;
import org.springframework.integration.channel.PublishSubscribeChannel;
import org.springframework.integration.store.MessageGroup;
import org.springframework.integration.support.context.NamedComponent;
import org.springframework.messaging.Message;
import org.springframework.messaging.MessageChannel;
import org.springframework.messaging.MessageHandler;
import org.springframework.messaging.MessagingException;
import org.springframework.messaging.support.ExecutorChannelInterceptor;

/**
 * Makes each message an entity, and its handling a step that is named after the channel. A message
 * derives from the one that was being handled, and its id travels in a header.
 *
 * <pre>
 * &#64;Bean
 * &#64;GlobalChannelInterceptor
 * ProvenanceInterceptor provenanceInterceptor(ProvenanceLogger prov) {
 *   return new ProvenanceInterceptor(prov);
 * }
 * </pre>
 */
public final class ProvenanceInterceptor implements ExecutorChannelInterceptor {
  /** The failure of a send that returns false, as when a later interceptor drops the message. */
  private static final class NotDelivered extends Exception {
    private static final long serialVersionUID = 1;

    NotDelivered() {
      super("the channel did not deliver the message", null, false, false);
    }
  }

  private static final int MOST_CAUSES = 100;

  private final OpenSteps open = new OpenSteps();
  private final Repeats repeats = new Repeats();

  /**
   * For each gateway's reply channel, this has the step that waits on it, if any. A failed step's
   * exception may hold the channel, so a strong value would keep its own entry for ever.
   */
  private final Map<MessageChannel, WeakReference<Step>> requesters =
      Collections.synchronizedMap(new WeakHashMap<>());

  /** For each exception that Spring has reported, this has the innermost step that it ended. */
  private final Map<Throwable, Activity> failures =
      Collections.synchronizedMap(new WeakHashMap<>());

  private final Messages messages;

  /** Records messages through this logger. */
  public ProvenanceInterceptor(ProvenanceLogger prov) {
    messages = new Messages(prov);
  }

  /**
   * Merges a group's headers as Spring does, and makes the aggregate derive from all of its parts.
   * Give it to an aggregator: {@code a.headersFunction(ProvenanceInterceptor::aggregateHeaders)}.
   */
  public static Map<String, Object> aggregateHeaders(MessageGroup group) {
    Map<String, Object> headers = new HashMap<>(new DefaultAggregateHeadersFunction().apply(group));
    List<String> parts = new ArrayList<>();
    group.getMessages().forEach(part -> MessageIds.of(part).ifPresent(parts::add));
    headers.put(MessageIds.PARTS, parts);
    return headers;
  }

  @Override
  public Message<?> preSend(Message<?> message, MessageChannel channel) {
    try {
      if (repeats.isRepeat(this, channel)) {
        open.repeat(channel, true);
        return message;
      }
      open.endAbandoned();
      Step sender = Step.current().orElse(null);
      noteRequester(message, sender);
      String id = idOf(message, channel, sender);
      Message<?> identified = MessageIds.with(message, id);
      // These channels run their handlers inside the send, and never call beforeHandle for that.
      if (channel instanceof DirectChannel || channel instanceof PublishSubscribeChannel) {
        open.push(new Handling(start(nameOf(channel), message, id, sender), id, channel, true));
      }
      return identified;
    } catch (Throwable problem) {
      Faults.warn("a message was not logged", problem);
      return message;
    }
  }

  @Override
  public void afterSendCompletion(
      Message<?> message, MessageChannel channel, boolean sent, Exception error) {
    finish(channel, true, sent || error != null ? error : new NotDelivered());
  }

  @Override
  public Message<?> beforeHandle(
      Message<?> message, MessageChannel channel, MessageHandler handler) {
    try {
      if (repeats.isRepeat(this, channel)) {
        open.repeat(channel, false);
        return message;
      }
      open.endAbandoned();
      String id = MessageIds.of(message).orElse(null);
      // Curator compares the steps of one name, so subscribers that do different work need their
      // own.
      String name =
          channel instanceof PublishSubscribeChannel
              ? nameOf(channel) + " to " + nameOf(handler)
              : nameOf(channel);
      open.push(new Handling(start(name, message, id, null), id, channel, false));
    } catch (Throwable problem) {
      Faults.warn("the handling of a message was not logged", problem);
    }
    return message;
  }

  @Override
  public void afterMessageHandled(
      Message<?> message, MessageChannel channel, MessageHandler handler, Exception error) {
    finish(channel, false, error);
  }

  /** Returns the id that a message has on this channel, and logs the message if it is new. */
  private String idOf(Message<?> message, MessageChannel channel, Step sender) {
    Optional<String> carried = MessageIds.of(message);
    List<Vertex> sources = sourcesOf(message);
    // No step is running as an adapter passes on what it received, which its sender has logged.
    if (sender == null && carried.isPresent() && sources.isEmpty()) {
      return carried.get();
    }
    // Spring copies headers from a message to those made from it, even if it was held meanwhile.
    carried.map(Entity::of).ifPresent(sources::add);
    Handling around = open.innermost();
    if (around != null && around.step() == sender) {
      sources.removeIf(source -> source.id().equals(around.message()));
    }
    return messages.sending("message on " + nameOf(channel), sources.toArray(Vertex[]::new));
  }

  /** Returns an aggregate's parts, or the message and the step that an error message reports. */
  private List<Vertex> sourcesOf(Message<?> message) {
    List<Vertex> sources = new ArrayList<>();
    if (message.getHeaders().get(MessageIds.PARTS) instanceof List<?> parts) {
      parts.forEach(part -> Messages.idIn(part).map(Entity::of).ifPresent(sources::add));
    }
    if (message.getPayload() instanceof MessagingException error) {
      Optional.ofNullable(error.getFailedMessage())
          .flatMap(MessageIds::of)
          .map(Entity::of)
          .ifPresent(sources::add);
      wrappers(error).stream()
          .map(failures::get)
          .filter(Objects::nonNull)
          .reduce((outer, inner) -> inner)
          .ifPresent(sources::add);
    }
    return sources;
  }

  private Step start(String name, Message<?> message, String id, Step sender) {
    // With the edges of a nested step, each part of a split would descend from those before it.
    // The attribute alone tells Curator that this step's time is not the sender's own.
    StepBuilder builder = messages.handling(name, id).parent(null);
    Step step = builder.attribute(Terms.PARENT, sender == null ? null : sender.id()).start();
    if (message.getHeaders().getReplyChannel() instanceof MessageChannel replies) {
      Optional.ofNullable(requesters.get(replies))
          .map(WeakReference::get)
          .ifPresent(waiting -> waiting.dependsOn(step));
    }
    return step;
  }

  /** Remembers who calls a gateway, since the reply comes on a channel with no interceptors. */
  private void noteRequester(Message<?> message, Step sender) {
    // A gateway makes a channel for each call. One that is a bean would serve many callers.
    if (message.getHeaders().getReplyChannel() instanceof MessageChannel replies
        && !(replies instanceof NamedComponent)) {
      requesters.computeIfAbsent(replies, absent -> new WeakReference<>(sender));
    }
  }

  private void finish(MessageChannel channel, boolean isInSend, Exception error) {
    try (Step step = open.pop(channel, isInSend)) {
      repeats.end(channel);
      if (step != null && error == null) {
        step.succeed();
      } else if (step != null) {
        List<Throwable> wrappers = wrappers(error);
        Throwable last = wrappers.isEmpty() ? null : wrappers.get(wrappers.size() - 1);
        step.fail(last == null ? error : Objects.requireNonNullElse(last.getCause(), last));
        if (last != null) {
          failures.putIfAbsent(last, Activity.of(step.id()));
        }
      }
    } catch (Throwable problem) {
      Faults.warn("the end of a message's handling was not logged", problem);
    }
  }

  /** Returns the exceptions that Spring has wrapped around a handler's own, outermost first. */
  private static List<Throwable> wrappers(Throwable error) {
    return Stream.iterate(error, MessagingException.class::isInstance, Throwable::getCause)
        .limit(MOST_CAUSES)
        .toList();
  }

  private static String nameOf(Object component) {
    String name = component instanceof NamedComponent named ? named.getComponentName() : null;
    // A lambda's class has a different suffix in each process.
    return name == null ? component.getClass().getSimpleName().replaceFirst("\\$.*", "") : name;
  }
}
