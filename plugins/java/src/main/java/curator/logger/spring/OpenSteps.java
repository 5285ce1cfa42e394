package curator.logger.spring;

import curator.logger.Step;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.stream.Stream;
import org.springframework.integration.channel.AbstractMessageChannel;
import org.springframework.integration.channel.AbstractSubscribableChannel;
import org.springframework.messaging.MessageChannel;

/** The steps that the interceptor has begun in each thread, and has yet to end. */
final class OpenSteps {
  /**
   * A step that handles a message.
   *
   * @param isInSend whether it runs inside the send, and not for an executor or a poller
   */
  record Handling(Step step, String message, MessageChannel channel, boolean isInSend) {}

  private static final StackWalker STACK =
      StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE);

  private final ThreadLocal<Deque<Handling>> stacks = ThreadLocal.withInitial(ArrayDeque::new);

  void push(Handling handling) {
    stacks.get().push(handling);
  }

  /** Returns the innermost handling in this thread, or null. */
  Handling innermost() {
    return stacks.get().peek();
  }

  /** Makes the channel's step wait for one more {@link #pop}, if it is the innermost. */
  void repeat(MessageChannel channel, boolean isInSend) {
    Handling last = innermost();
    if (last != null && last.channel() == channel && last.isInSend() == isInSend) {
      push(last);
    }
  }

  /** Removes and returns the channel's step, or null. Any step left open inside it has failed. */
  Step pop(MessageChannel channel, boolean isInSend) {
    Deque<Handling> open = stacks.get();
    for (Handling each : open) {
      if (each.channel() == channel && each.isInSend() == isInSend) {
        while (open.peek() != each) {
          abandon(open.pop());
        }
        open.pop();
        return open.peek() == each ? null : each.step();
      }
    }
    return null;
  }

  /**
   * Ends the steps whose sends are over. Spring tells no interceptor when a send throws an {@link
   * Error}, and the thread's next messages would otherwise all derive from the one that failed.
   */
  void endAbandoned() {
    Deque<Handling> open = stacks.get();
    if (!open.isEmpty() && open.peek().isInSend() && !STACK.walk(OpenSteps::isInsideSend)) {
      while (!open.isEmpty() && open.peek().isInSend()) {
        abandon(open.pop());
      }
    }
  }

  /** Returns whether another send is calling a handler, or an interceptor such as a wire tap. */
  private static boolean isInsideSend(Stream<StackWalker.StackFrame> frames) {
    int interceptorCalls = 0;
    for (Iterator<StackWalker.StackFrame> each = frames.iterator(); each.hasNext(); ) {
      Class<?> caller = each.next().getDeclaringClass();
      // Spring calls interceptors from a nested class. The first such call is the present one.
      if (caller != AbstractMessageChannel.class
          && caller.getNestHost() == AbstractMessageChannel.class) {
        interceptorCalls++;
      }
      if (caller == AbstractSubscribableChannel.class || interceptorCalls > 1) {
        return true;
      }
    }
    return false;
  }

  private static void abandon(Handling handling) {
    Error unseen = new Error("the handler threw an Error, which Spring shows to no interceptor");
    unseen.setStackTrace(new StackTraceElement[0]);
    handling.step().fail(unseen);
    handling.step().close();
  }
}
