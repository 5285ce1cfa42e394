package curator.logger.spring;

import java.util.IdentityHashMap;
import java.util.Map;
import org.springframework.messaging.MessageChannel;
import org.springframework.messaging.support.ChannelInterceptor;
import org.springframework.messaging.support.InterceptableChannel;

/**
 * Picks the one call that records a message on a channel that has several of these interceptors, as
 * when one is added both globally and by hand.
 */
final class Repeats {
  /** For each channel, this counts the calls that are still to come for the present message. */
  private final ThreadLocal<Map<MessageChannel, Integer>> awaited =
      ThreadLocal.withInitial(IdentityHashMap::new);

  /** Notes a call of this interceptor, and returns whether an earlier call has done its work. */
  boolean isRepeat(ProvenanceInterceptor called, MessageChannel channel) {
    if (!(channel instanceof InterceptableChannel intercepted)) {
      return false;
    }
    int copies = 0;
    for (ChannelInterceptor each : intercepted.getInterceptors()) {
      if (each == called) {
        copies++;
      } else if (each instanceof ProvenanceInterceptor && copies == 0) {
        return true;
      }
    }
    if (copies < 2) {
      return false;
    }
    Integer before = awaited.get().remove(channel);
    int left = (before == null ? copies : before) - 1;
    if (left > 0) {
      awaited.get().put(channel, left);
    }
    return before != null;
  }

  /** Stops waiting for calls, since an interceptor in between may have refused the message. */
  void end(MessageChannel channel) {
    awaited.get().remove(channel);
  }
}
