package dev.sievesync.job.runtime;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.runtime.dispatcher.DispatcherGateway;
import org.apache.flink.runtime.dispatcher.SessionDispatcherFactory;
import org.apache.flink.runtime.dispatcher.runner.DefaultDispatcherRunnerFactory;
import org.apache.flink.runtime.entrypoint.component.DefaultDispatcherResourceManagerComponentFactory;
import org.apache.flink.runtime.entrypoint.component.DispatcherResourceManagerComponentFactory;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.apache.flink.runtime.resourcemanager.StandaloneResourceManagerFactory;
import org.apache.flink.runtime.rest.RestEndpointFactory;
import org.apache.flink.runtime.rest.handler.RestHandlerConfiguration;
import org.apache.flink.runtime.rest.handler.RestHandlerSpecification;
import org.apache.flink.runtime.rpc.RpcSystem;
import org.apache.flink.runtime.webmonitor.WebMonitorEndpoint;
import org.apache.flink.shaded.netty4.io.netty.channel.ChannelInboundHandler;
import org.apache.flink.util.Reference;

/**
 * A Flink that serves no REST API. That API asks for no login, so any user of the machine could
 * cancel the job, submit another, or have a savepoint with rows in it written to their own folder.
 * Flink cannot start without the endpoint, so it gets one with no handlers.
 */
final class ClusterWithoutRest extends MiniCluster {
  ClusterWithoutRest(MiniClusterConfiguration configuration, Supplier<Reference<RpcSystem>> rpc) {
    super(configuration, rpc);
  }

  @Override
  protected DispatcherResourceManagerComponentFactory
      createDispatcherResourceManagerComponentFactory() {
    return new DefaultDispatcherResourceManagerComponentFactory(
        DefaultDispatcherRunnerFactory.createSessionRunner(SessionDispatcherFactory.INSTANCE),
        StandaloneResourceManagerFactory.getInstance(),
        emptyEndpoint());
  }

  private static RestEndpointFactory<DispatcherGateway> emptyEndpoint() {
    return (options, dispatcher, resources, blobs, executor, metrics, election, fatalErrors) -> {
      RestHandlerConfiguration handling = RestHandlerConfiguration.fromConfiguration(options);
      return new WebMonitorEndpoint<>(
          dispatcher,
          options,
          handling,
          resources,
          blobs,
          executor,
          metrics,
          election,
          RestEndpointFactory.createExecutionGraphCache(handling),
          fatalErrors) {
        @Override
        protected List<Tuple2<RestHandlerSpecification, ChannelInboundHandler>> initializeHandlers(
            CompletableFuture<String> address) {
          return new ArrayList<>();
        }
      };
    };
  }
}
