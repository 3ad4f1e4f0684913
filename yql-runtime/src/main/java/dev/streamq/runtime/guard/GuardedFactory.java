package dev.streamq.runtime.guard;

import org.apache.flink.runtime.event.WatermarkEvent;
import org.apache.flink.streaming.api.operators.AbstractStreamOperatorFactory;
import org.apache.flink.streaming.api.operators.Output;
import org.apache.flink.streaming.api.operators.StreamOperator;
import org.apache.flink.streaming.api.operators.StreamOperatorFactory;
import org.apache.flink.streaming.api.operators.StreamOperatorParameters;
import org.apache.flink.streaming.api.operators.YieldingOperator;
import org.apache.flink.streaming.api.operators.legacy.YieldingOperatorFactory;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.LatencyMarker;
import org.apache.flink.streaming.runtime.streamrecord.RecordAttributes;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.streaming.runtime.tasks.ProcessingTimeServiceAware;
import org.apache.flink.streaming.runtime.watermarkstatus.WatermarkStatus;
import org.apache.flink.util.OutputTag;

/** Makes an operator as its own factory would, inside a {@link Guard}. */
public final class GuardedFactory extends AbstractStreamOperatorFactory<Object> {
  private static final long serialVersionUID = 1L;

  private final StreamOperatorFactory<Object> stock;
  private final Guard guard;

  @SuppressWarnings("unchecked") // A guard does not look at the type of what it passes on.
  public GuardedFactory(StreamOperatorFactory<?> stock, Guard guard) {
    this.stock = (StreamOperatorFactory<Object>) stock;
    this.guard = guard;
    setChainingStrategy(stock.getChainingStrategy());
  }

  @Override
  @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"}) // The signature is Flink's.
  public <T extends StreamOperator<Object>> T createStreamOperator(
      StreamOperatorParameters<Object> parameters) {
    if (stock instanceof YieldingOperatorFactory<?> yielding) {
      yielding.setMailboxExecutor(parameters.getMailboxExecutor());
    }
    if (stock instanceof ProcessingTimeServiceAware timed) {
      timed.setProcessingTimeService(processingTimeService);
    }
    StreamOperator<Object> operator =
        stock.createStreamOperator(
            new StreamOperatorParameters<>(
                parameters.getContainingTask(),
                parameters.getStreamConfig(),
                new ThroughGuard(parameters.getOutput(), guard),
                () -> processingTimeService,
                parameters.getOperatorEventDispatcher(),
                parameters.getMailboxExecutor()));
    if (operator instanceof YieldingOperator<?> yielding) {
      yielding.setMailboxExecutor(parameters.getMailboxExecutor());
    }
    guard.wrap(operator, parameters.getOutput());
    return (T) guard;
  }

  @Override
  public Class<? extends Guard> getStreamOperatorClass(ClassLoader classLoader) {
    return guard.getClass();
  }

  private record ThroughGuard(Output<StreamRecord<Object>> output, Guard guard)
      implements Output<StreamRecord<Object>> {
    @Override
    public void collect(StreamRecord<Object> record) {
      guard.emit(record);
    }

    @Override
    public <X> void collect(OutputTag<X> tag, StreamRecord<X> record) {
      output.collect(tag, record);
    }

    @Override
    public void emitWatermark(Watermark mark) {
      output.emitWatermark(mark);
    }

    @Override
    public void emitWatermark(WatermarkEvent mark) {
      output.emitWatermark(mark);
    }

    @Override
    public void emitWatermarkStatus(WatermarkStatus status) {
      output.emitWatermarkStatus(status);
    }

    @Override
    public void emitLatencyMarker(LatencyMarker marker) {
      output.emitLatencyMarker(marker);
    }

    @Override
    public void emitRecordAttributes(RecordAttributes attributes) {
      output.emitRecordAttributes(attributes);
    }

    @Override
    public void close() {
      output.close();
    }
  }
}
